PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.installed

.PHONY: demo test lint docs bench

demo: $(READY)
	cd sample_data && $(BIN)/treestab fit data.csv
	cd sample_data && $(BIN)/treestab perturb --row 6 --set 0.1
	cd sample_data && $(BIN)/treestab loo data.csv

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict treestab
	$(BIN)/lint-imports

# Rewrites the command reference, and the output shown in the README and the docs.
docs: $(READY)
	$(BIN)/python -m tests.manual

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
