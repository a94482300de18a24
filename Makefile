# Needs only Python 3.11 or later and make. To choose the Python: make PYTHON=python3.13

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
PYTHON ?= $(shell for p in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$p $(NEW_ENOUGH) && echo $$p && break; done)
NEWEST ?= $(shell for p in $(foreach minor,16 15 14 13 12,python3.$(minor) $(wildcard $(HOME)/.pyenv/versions/3.$(minor).*/bin/python)); do \
	$$p $(NEW_ENOUGH) && echo $$p && break; done)
BIN := .venv/bin
READY := .venv/.ready
PIP := -m pip --disable-pip-version-check

LOWEST := .agentc/lowest
BENCH := .agentc/bench
ROUNDS ?= 7

.PHONY: build test test-all test-lowest test-newest docs bench lint format pins clean

build: $(READY)
	$(BIN)/agentc build

test: $(READY)
	$(call pytest,.venv) -m 'not slow'

test-all: $(READY)
	$(call pytest,.venv)

# Only uv can pick the lowest versions. The tools of the tests then get whichever versions fit those.
# Old libraries use what the newer ones below them have deprecated.
test-lowest:
	$(call venv,$(LOWEST) --clear)
	$(LOWEST)/bin/python $(PIP) install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra all pyproject.toml --output-file $(LOWEST)/versions.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --compile-bytecode --constraint $(LOWEST)/versions.txt --editable '.[dev]'
	$(call pytest,$(LOWEST)) -m 'not slow' -W ignore::DeprecationWarning

test-newest: PYTHON = $(NEWEST)
test-newest:
	$(call venv,.agentc/newest --clear)
	.agentc/newest/bin/python --version
	.agentc/newest/bin/python $(PIP) install --quiet --constraint constraints.txt --editable '.[dev]'
	$(call pytest,.agentc/newest) -m 'not slow'

docs: $(READY)
	$(BIN)/python site/build.py dist/manual
	@echo "To read it, run this and open http://127.0.0.1:8080: $(BIN)/python -m http.server -b 127.0.0.1 -d dist/manual 8080"

# agentc is installed as a user would have it, and its peers in an environment of their own.
bench: $(BENCH)/peers/.ready
	$(call venv,$(BENCH)/agentc)
	$(BENCH)/agentc/bin/python $(PIP) install --quiet --constraint constraints.txt .
	$(PYTHON) -m benchmarks.speed $(BENCH) $(ROUNDS)

$(BENCH)/peers/.ready: benchmarks/speed/peers.txt
	$(call venv,$(BENCH)/peers)
	$(BENCH)/peers/bin/python $(PIP) install --quiet --requirement $<
	@touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict compiler runtime templates generated examples site
	$(BIN)/lint-imports --no-logo
	$(BIN)/agentc check

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Run this on the oldest supported Python: newer ones accept the versions that it picks.
pins:
	$(call venv,.agentc/pins --clear)
	.agentc/pins/bin/python $(PIP) install --quiet --no-compile --editable '.[dev]'
	.agentc/pins/bin/python $(PIP) list --format freeze --exclude-editable --exclude pip --exclude setuptools >.agentc/pins.txt
	{ echo '# The versions that development and CI use. Renew with `make pins`.'; cat .agentc/pins.txt; } >constraints.txt
	rm -r .agentc/pins .agentc/pins.txt

clean:
	rm -rf .venv .agentc .mypy_cache .pytest_cache .ruff_cache .import_linter_cache dist

$(READY): pyproject.toml constraints.txt
	$(call venv,.venv)
	$(BIN)/python $(PIP) install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

define venv
@$(or $(PYTHON),false) $(NEW_ENOUGH) || { \
	echo "agentc needs Python 3.11 or later. Install one, or name it: make PYTHON=/path/to/python3.11" >&2; exit 1; }
$(PYTHON) -m venv $(1)
endef

# Tests start many processes, and where Python may not cache bytecode, each would compile all the source again.
define pytest
$(1)/bin/python -m compileall -q compiler runtime
$(1)/bin/pytest -q -n auto --maxprocesses 4
endef
