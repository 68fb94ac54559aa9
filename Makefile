PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NLP := .venv-sparknlp
INSTALLED := $(VENV)/.installed
PYTEST := $(BIN)/pytest -n 2 --dist loadfile
BIOME := npx --yes @biomejs/biome@2.6.11 check --error-on-warnings

# Checked when make starts, so that nobody waits for an install to learn of it.
ifneq ($(filter demo test test-slow test-sparknlp,$(MAKECMDGOALS)),)
ifneq ($(shell "$(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java" -version >/dev/null 2>&1 && echo found),found)
$(error Spark needs Java, and none was found$(if $(JAVA_HOME), in JAVA_HOME). Install Java 17 or 21 (apt install openjdk-17-jre-headless, brew install openjdk@17))
endif
endif

.PHONY: help install demo test test-slow test-sparknlp lint format clean

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

install: $(INSTALLED) ## create .venv, with scglib, Spark and the development tools

$(INSTALLED): pyproject.toml
	@echo "Installing into $(VENV). The first time takes a few minutes: Spark is large."
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[spark,dev]'
	@touch $@

demo: install ## run the whole pipeline on synthetic stories
	@$(BIN)/scg demo

test: install ## run the tests
	$(PYTEST) -m 'not slow'

test-slow: install ## run the tests on real corpora (SCG_DATA) and on fresh installs
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[spacy]'
	$(PYTEST) -m slow

test-sparknlp: $(NLP)/.installed ## test the Spark NLP annotator on its real jar, with Spark 3.5
	$(NLP)/bin/pytest tests/spark_nlp

$(NLP)/.installed: pyproject.toml
	@test -x $(NLP)/bin/pip || $(PYTHON) -m venv $(NLP)
	@$(NLP)/bin/pip install --quiet --disable-pip-version-check --editable '.[spark,sparknlp]' \
		'pyspark==3.5.*' spark-nlp==5.5.3 setuptools pytest
	@touch $@

lint: install ## check style, types and the layering of packages; the page's code needs npx
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME)

format: install ## format the code
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	$(BIOME) --write

clean: ## remove the environments and the demo's output
	rm -rf $(VENV) $(NLP) .venv-models scg-demo
