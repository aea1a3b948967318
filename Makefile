PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint wheel bench assets

run: .venv/.run
	@$(BIN)/tinylm-tui $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -q -n 2 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Build the wheel, install it afresh, and use it from another folder.
wheel: .venv/.dev
	$(BIN)/python -m tests.check_wheel

bench: .venv-bench/.done
	.venv-bench/bin/python -m tests.bench $(ARGS)

assets: .venv/.dev
	$(BIN)/python -m assets.make

.venv/.run: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) "pip>=25.1"
	$(BIN)/python $(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.run
	$(BIN)/python $(PIP) --editable ".[tokenizers]" --group dev
	@touch $@

.venv-bench/.done: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(PIP) "pip>=25.1"
	.venv-bench/bin/python $(PIP) --editable . --group bench
	@touch $@
