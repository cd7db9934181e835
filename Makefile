PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# The tests use known versions. With `make test PINS=`, they take whatever fits this machine.
PINS := -c constraints.txt
TOO_OLD := Python 3.11 or later is needed, but this is %s. Name a newer one, as in: make PYTHON=python3.12

.PHONY: benchmark test lint pytest docs

benchmark: .venv/installed-sb3
	$(BIN)/matrixgames benchmark $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m compileall -q gym_matrixgames agents  # The tests start many processes.
	$(MAKE) --no-print-directory -j 2 lint pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

.venv/installed-sb3: PINS :=
.venv/installed-%: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else '$(TOO_OLD)' % sys.version.split()[0])"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --prefer-binary $(PINS) -e ".[$*]"
	touch $@
