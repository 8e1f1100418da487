PYTHON ?= python3
PORT ?= 8000
LENGTH ?= 3000
SEED ?= 1
BIN := .venv/bin
FRONTEND := dashboard/frontend

.PHONY: demo install tools programs test lint frontend bundle bench chaos soak fuzz pins catalogues

demo: install
	$(BIN)/zvonek demo --port $(PORT)

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.txt --editable .
	touch $@

tools: .venv/.tools

.venv/.tools: .venv/.installed
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.txt
	touch $@

$(FRONTEND)/node_modules: $(FRONTEND)/package-lock.json
	cd $(FRONTEND) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

programs: tools
	$(BIN)/python -m tests.programs

test: programs
	$(BIN)/python -m compileall -q dashboard pipeline templates_store -x frontend
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bundle: $(FRONTEND)/node_modules
	cd $(FRONTEND) && npm run --silent build

frontend: bundle
	cd $(FRONTEND) && npm run --silent lint && npm test --silent
	@test -z "$$(git status --porcelain dashboard/static/editor dashboard/static/built)" \
		|| { echo "A bundle in dashboard/static differs from its source. Commit what 'make bundle' has built."; exit 1; }

bench: tools
	$(BIN)/python -m tests.bench $(ARGS)

chaos: tools
	$(BIN)/python -m tests.chaos $(ARGS)

soak: tools
	$(BIN)/python -m tests.chaos.soak $(ARGS)

fuzz: programs
	FUZZ_LENGTH=$(LENGTH) FUZZ_SEED=$(SEED) $(BIN)/pytest --quiet --capture=no tests/fuzz/test_*.py tests/fuzz/growth.py $(ARGS)

pins:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.txt

catalogues: tools
	$(BIN)/python -m tests.catalogues
