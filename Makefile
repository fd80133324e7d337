# `make run ARGS="--preset quick"` passes arguments to digitflow, and likewise to pytest and the benchmarks.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: install run test test-slow lint bench
# Without Debian's python3-venv, `venv` fails half way, and must be run again once that is installed.
.DELETE_ON_ERROR:

install: .venv/.has-core

run: .venv/.has-core
	@$(BIN)/digitflow run $(ARGS)

test: .venv/.has-test
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

test-slow: .venv/.has-test
	$(BIN)/python -m pytest -m slow $(ARGS)

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

bench: .venv/.has-bench .venv/dvc
	$(BIN)/python -m benchmarks $(ARGS)

# DVC is a peer. Its requirements conflict with digitflow's pins, so it has an environment of its own.
.venv/dvc: | .venv/pyvenv.cfg
	$(PYTHON) -m venv $@
	$@/$(notdir $(BIN))/python -m pip install --quiet --disable-pip-version-check 'dvc>=3,<4'

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "digitflow needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) --editable ".$(if $(filter-out core,$*),[$*])"
	@touch $@
