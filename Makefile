PYTHON ?= python3
VENV := .venv
# DVC's stages call `python`, which must be this environment's.
IN_VENV := PATH="$(CURDIR)/$(VENV)/bin:$$PATH"

.PHONY: run serve test test-real-data lint-scripts install

run: install
	test -e .git || git init --quiet
	$(IN_VENV) dvc repro

serve: install
	test -e .git || git init --quiet
	$(IN_VENV) hgf serve

test: install
	$(IN_VENV) ruff check .
	$(IN_VENV) ruff format --check .
	$(IN_VENV) mypy
	$(IN_VENV) lint-imports
	$(IN_VENV) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadgroup

# HGF_TEST_DATA names the folder of data. docs/development.md lists what it holds.
test-real-data: install
	$(IN_VENV) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadgroup -m real_data

# Only this needs Node.
lint-scripts:
	npm install --no-package-lock --no-audit --no-fund
	npx eslint hgf

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hgf needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev]'
	@# pip would compile on one core. Some packages hold files that are not meant to compile.
	@$(VENV)/bin/python -W ignore -m compileall -qq -j 0 -x '/tests?/' $(VENV)/lib || true
	touch $@
