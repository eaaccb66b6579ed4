PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: install repro test test-slow test-finetune lint

install: .venv/installed

repro: .venv/installed
	"$(BIN)/dvc" repro

test: .venv/installed-dev
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile -m "not slow"

test-slow: .venv/installed-dev
	"$(BIN)/pytest" -m slow

test-finetune: .venv-finetune/installed
	.venv-finetune/bin/pytest tests/test_finetune.py tests/test_conversion.py tests/test_gpu.py

lint: .venv/installed-dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"

.venv/bin/pip:
	@$(PYTHON) --version | grep -qF "Python $(PYTHON_VERSION)." || { \
		echo "tweetsift needs Python $(PYTHON_VERSION): install it, or give its path with make PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/pip
	.venv/bin/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/pip
	.venv/bin/pip install --constraint constraints.txt --editable ".[dev]"
	touch .venv/installed $@

# transformers needs an older tokenizers, so the finetune extra is tested in its own environment.
.venv-finetune/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	grep -v '^tokenizers==' constraints.txt > $(@D)/constraints.txt
	$(@D)/bin/pip install --constraint $(@D)/constraints.txt --editable ".[finetune]" \
		torch==2.16.0 transformers==5.27.1 pytest hypothesis
	touch $@
