PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
CHECK_VERSION := import sys; sys.version_info >= (3, 11) or sys.exit( \
	"tinylm-tui needs Python 3.11 or newer, and this is %d.%d. Install a newer one, and name it: " \
	"make run PYTHON=python3.13" % sys.version_info[:2])

# Keeps a sound environment. One from too old a Python, or left half made, is made afresh.
define environment
@$(1)/bin/python -c 'import pip; $(CHECK_VERSION)' 2>/dev/null || \
	{ $(PYTHON) -c '$(CHECK_VERSION)' && $(PYTHON) -m venv --clear $(1); }
$(1)/bin/python $(PIP) "pip>=25.1"
endef

.PHONY: run test lint wheel lowest bench assets

run: .venv/.run
	@$(BIN)/tinylm-tui $(ARGS)

test: .venv/.dev
	@$(BIN)/python -m compileall -q tinylm_tui # the tests start it hundreds of times
	$(BIN)/pytest -q -n 2 -m "not slow" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Build the wheel, install it afresh, and use it from another folder.
wheel: .venv/.dev
	$(BIN)/python -m tests.check_wheel

# Run the tests on the oldest version that pyproject.toml allows of each dependency.
lowest:
	$(call environment,.venv-lowest)
	grep -oE '"[a-z-]+>=[0-9.]+' pyproject.toml | awk -F '"|>=' '!seen[$$2]++ { print $$2 "==" $$3 }' \
		> .venv-lowest/lowest.txt
	.venv-lowest/bin/python $(PIP) -c .venv-lowest/lowest.txt --editable . --group test
	.venv-lowest/bin/pytest -q -n 2 $(ARGS)

bench: .venv-bench/.done
	.venv-bench/bin/python -m tests.bench $(ARGS)

assets: .venv/.dev
	$(BIN)/python -m assets.make $(ARGS)

.venv/.run: pyproject.toml
	$(call environment,.venv)
	$(BIN)/python $(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.run
	$(BIN)/python $(PIP) --editable . --group dev
	@touch $@

.venv-bench/.done: pyproject.toml
	$(call environment,.venv-bench)
	.venv-bench/bin/python $(PIP) --editable . --group bench
	@touch $@
