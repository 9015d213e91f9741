PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint check neo4j neo4j-jars spacy-model ollama

demo: .venv/.product
	@echo "For the commands that the demo suggests, first run: . .venv/bin/activate"
	$(BIN)/reqgraph demo

test: .venv/.development
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# reqgraph's own specification, in a project that is thrown away.
check: .venv/.development
	spec/check $(BIN)/reqgraph

neo4j: neo4j-jars
	server/run

neo4j-jars: .neo4j/lib/.complete

.neo4j/lib/.complete: server/pom.xml
	@command -v mvn >/dev/null || { echo "This needs Maven and Java 17 or 21." >&2; exit 2; }
	rm -rf .neo4j/lib
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies \
		-DincludeScope=runtime "-DoutputDirectory=$(CURDIR)/.neo4j/lib"
	touch $@

spacy-model: .spacy/.complete

.spacy/.complete:
	@command -v micromamba >/dev/null || { echo "This needs micromamba." >&2; exit 2; }
	rm -rf .spacy
	micromamba create --yes --quiet --no-deps --prefix "$(CURDIR)/.spacy" \
		--override-channels --channel conda-forge spacy-model-en_core_web_sm=3.8
	touch $@

ollama: .ollama/.complete

.ollama/.complete: | .venv/.development
	@command -v micromamba >/dev/null || { echo "This needs micromamba." >&2; exit 2; }
	rm -rf .ollama
	micromamba create --yes --quiet --prefix "$(CURDIR)/.ollama/env" \
		--override-channels --channel conda-forge 'ollama=0.24.*=cpu*'
	$(BIN)/hf download HuggingFaceTB/SmolLM2-135M-Instruct --quiet \
		--include '*.json' --include model.safetensors --local-dir .ollama/model
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.development: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
