PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo install test lint bench chaos pins

demo: install
	$(BIN)/zvonek demo --port $(PORT)

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable .
	touch $@

test: install
	$(BIN)/python -m tests.programs
	$(BIN)/python -m compileall -q dashboard pipeline templates_store -x frontend
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m tests.bench $(ARGS)

chaos: install
	$(BIN)/python -m tests.chaos $(ARGS)

pins:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.txt
