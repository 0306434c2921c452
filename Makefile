PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := -m pip install -qq --disable-pip-version-check
OLDEST := numpy==1.26.0 pandas==2.2.0 pyarrow==21.0.0 scikit-learn==1.3.2
OLDEST_TESTS := tests/data tests/api/test_library.py tests/saved tests/test_worked.py \
	$(wildcard tests/peers/test_estimator*.py)

.PHONY: demo test test-oldest lint docs bench

demo: .venv/.has-treestab
	cd sample_data && $(BIN)/treestab fit data.csv
	cd sample_data && $(BIN)/treestab perturb --row 6 --set 0.1
	cd sample_data && $(BIN)/treestab loo data.csv

test: .venv/.has-dev
	$(BIN)/pytest -n auto --maxprocesses 4

# The reader and the library, on the oldest versions that are supported.
test-oldest: .venv-oldest/.has-treestab
	.venv-oldest/bin/pytest -n auto --maxprocesses 4 $(OLDEST_TESTS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict treestab
	$(BIN)/lint-imports

# Rewrites the command reference, and the output shown in the README and the docs.
docs: .venv/.has-dev
	$(BIN)/python -m tests.manual

bench: .venv/.has-dev .venv/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.has-treestab: pyproject.toml
	@echo "Installing treestab in .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python $(INSTALL) --editable .
	@touch $@

# One extra of pyproject.toml. The demo needs none, so it does not wait for them.
.venv/.has-%: .venv/.has-treestab
	@echo "Installing the $* extra in .venv"
	@$(BIN)/python $(INSTALL) --editable '.[$*]'
	@touch $@

.venv-oldest/.has-treestab: pyproject.toml Makefile
	@echo "Installing treestab in .venv-oldest"
	@$(PYTHON) -m venv .venv-oldest
	@.venv-oldest/bin/python $(INSTALL) $(OLDEST) --editable '.[test]'
	@touch $@
