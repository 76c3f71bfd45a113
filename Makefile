PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/installed  ## Fit and print the play-tennis tree.
	$(BIN)/plaintree fit examples/play-tennis.csv --algorithm id3

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal --durations 10

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs  ## Build the manual and the reference in build/site.
	$(BIN)/python -m zensical build --clean --strict
	! grep -rE --include='*.html' '(src|<link[^>]* href)="https?:' build/site  # Nothing from other sites.

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
