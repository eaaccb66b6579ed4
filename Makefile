PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: install repro test test-slow lint

install: .venv/installed

repro: .venv/installed
	"$(BIN)/dvc" repro

test: .venv/installed-dev
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile -m "not slow"

test-slow: .venv/installed-dev
	"$(BIN)/pytest" -m slow

lint: .venv/installed-dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit("tweetsift needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/pip
	.venv/bin/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/pip
	.venv/bin/pip install --constraint constraints.txt --editable ".[dev]"
	touch .venv/installed $@
