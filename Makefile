PYTHON ?= python3
PORT ?= 8000
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint .constraints.txt

# Without cached bytecode, every command that a test starts compiles the whole application again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test lint bench

# A verdict other than approval is no reason not to show it, but a refusal (2) is.
run: .venv/.run
ifdef REPO
	@$(BIN)/review-ledger review "$(REPO)" --head HEAD || [ $$? -ne 2 ]
	@echo "For the command line, in another terminal: . $(CURDIR)/$(BIN)/activate"
	@$(BIN)/review-ledger serve --port $(PORT)
else
	@$(BIN)/review-ledger demo --serve --port $(PORT)
endif

quick: .venv/.test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 tests/rules tests/formats $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python -m django makemigrations --check --dry-run

bench: .venv/.test
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml .constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml .constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	@touch $@ .venv/.run
