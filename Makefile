PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run room test quick lint bench lesson animation

run: $(VENV)/.app
	$(BIN)/python -m sdm_core.cli $(FLAGS)

room: $(VENV)/.app
	$(BIN)/python -m sdm_core.cli --room $(FLAGS)

test: $(VENV)/.test
	$(BIN)/python -m pytest $(FLAGS)

quick: $(VENV)/.test
	$(BIN)/python -m pytest -m "not slow" $(FLAGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.test
	$(BIN)/python -m benchmarks.library
	$(BIN)/python -m benchmarks.operations
	$(BIN)/python -m benchmarks.classifier
	$(BIN)/python -m benchmarks.browser
	$(BIN)/python -m benchmarks.starting
	$(BIN)/python -m benchmarks.comparing
	$(BIN)/python -m benchmarks.classroom

animation: $(VENV)/.test
	$(BIN)/python -m docs.animation

lesson: $(VENV)/.app
	$(BIN)/python -m docs.teaching

$(VENV)/.app: requirements.txt
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'SDM Explorer needs Python 3.11 or newer.')"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

# An extra from pyproject.toml: .test, .lint, .cluster or .peers
$(VENV)/.%: pyproject.toml $(VENV)/.app
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[$*]"
	touch $@
