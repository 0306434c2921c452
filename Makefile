PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := -m pip install -qq --disable-pip-version-check

.PHONY: demo test lint docs bench

demo: .venv/.has-treestab
	cd sample_data && $(BIN)/treestab fit data.csv
	cd sample_data && $(BIN)/treestab perturb --row 6 --set 0.1
	cd sample_data && $(BIN)/treestab loo data.csv

test: .venv/.has-dev
	$(BIN)/pytest -n auto --maxprocesses 4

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
	@$(PYTHON) -m venv --clear .venv
	@$(BIN)/python $(INSTALL) --editable .
	@touch $@

# One extra of pyproject.toml. The demo needs none, so it does not wait for them.
.venv/.has-%: .venv/.has-treestab
	@echo "Installing the $* extra in .venv"
	@$(BIN)/python $(INSTALL) --editable '.[$*]'
	@touch $@
