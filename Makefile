BIN := .venv/bin
PYTEST := $(BIN)/pytest -q --numprocesses 2 --dist loadfile --durations 10

.PHONY: demo test test-full lint docs lock

demo: .venv/.ready
	$(BIN)/nightaudit demo --home .demo

test: .venv/.ready
	$(PYTEST) -m "not slow"

test-full: test
	$(PYTEST) -m slow

lint: .venv/.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/.ready
	$(BIN)/python -m nightaudit.models.dictionary docs/dictionary.md

lock: .venv/.ready
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock

.venv/.ready: pyproject.toml requirements.lock
	python3 -m venv .venv
	$(BIN)/pip install -q uv
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	touch $@
