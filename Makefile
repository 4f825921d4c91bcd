PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab app site quick test lint benchmark

lab: .venv/installed
	$(BIN)/reliabudget lab $(ARGS)

app: .venv/installed
	$(BIN)/reliabudget app $(ARGS)

site: .venv/installed
	$(BIN)/python -m web

quick: .venv/installed-for-tests
	$(BIN)/pytest -n auto --ignore=tests/browser --ignore=tests/test_wheel.py -k 'not dask' -m 'not slow' --ignore-glob='*storm*' $(ARGS)

test: .venv/installed-for-tests site
	$(BIN)/python -m tests.browser.harness
	$(BIN)/pytest --nbval --nbval-current-env tests notebooks $(ARGS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.lint_scripts

benchmark: .venv/installed-for-tests site
	$(BIN)/python -m tests.browser.harness
	for name in evaluate blocks advice sensitivity plan designer read_runs site; do $(BIN)/python -m tests.benchmarks.$$name || exit; done

.venv/installed: pyproject.toml binder/requirements.txt $(wildcard reliabudget/cli/launch/voila/*)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint binder/requirements.txt --editable .
	touch $@

.venv/installed-for-tests: .venv/installed tests/requirements.txt
	$(BIN)/python -m pip install --constraint tests/requirements.txt --editable '.[test]'
	touch $@
