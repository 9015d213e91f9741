PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint neo4j neo4j-jars

demo: .venv/.product
	$(BIN)/reqgraph demo
	@echo "For these, first run: . .venv/bin/activate"

test: .venv/.development
	$(BIN)/pytest

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

neo4j: neo4j-jars
	server/run

neo4j-jars: .neo4j/lib/.complete

.neo4j/lib/.complete: server/pom.xml
	@command -v mvn >/dev/null || { echo "This needs Maven and Java 17 or 21." >&2; exit 2; }
	rm -rf .neo4j/lib
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies \
		-DincludeScope=runtime "-DoutputDirectory=$(CURDIR)/.neo4j/lib"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.development: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
