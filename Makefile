PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format pin

demo: .venv/installed  ## Load invented prices and show some answers. Needs no account
	@$(BIN)/python -m aws_pricing_to_bq demo

test: .venv/installed-dev  ## Run the tests, with the emulators on loopback
	$(BIN)/python tests/support/install_emulators.py
	$(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --fix --exit-zero --quiet .
	$(BIN)/ruff format .

pin:  ## Pin requirements*.txt from pyproject.toml. Needs uv
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra all pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev -c requirements.txt pyproject.toml -o requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@ .venv/installed
