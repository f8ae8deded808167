# `make run ARGS="--port 9000"` and `make test ARGS="-k replay"` pass options on.
PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist worksteal
ON_POSTGRESQL := $(PYTEST) --ds tests.settings_postgresql
# Where the two databases differ most: locks, races and plain SQL.
LOCKING_TESTS := tests/orchestrator/matches tests/orchestrator/competitions/test_races.py
DATABASE_TESTS := tests/orchestrator tests/state_machine \
	$(addprefix --ignore tests/orchestrator/,formats stats test_admin.py commands/test_rights.py)

# Without cached bytecode, each of the stack's processes would compile Django from source as it starts.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup run check test test-all test-postgresql lint lock lock-runtimes system-packages

setup: .venv/.ready

.venv/.ready: pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "Ringside needs Python 3.11 or newer. Name one: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) scripts/create_venv.py
	@touch $@

run: setup
	@exec $(BIN)/ringside up --demo $(ARGS)

system-packages:
	scripts/install-test-packages

# The tiers are in tests/support/tiers.py.
check: lint
	$(PYTEST) -m quick $(ARGS)

test: setup system-packages
	$(PYTEST) -m "not heavy" $(ARGS)
	$(if $(ARGS),,$(ON_POSTGRESQL) $(LOCKING_TESTS))

test-all: setup
	scripts/install-test-packages heavy
	$(PYTEST) $(ARGS)
	$(if $(ARGS),,$(ON_POSTGRESQL) $(DATABASE_TESTS))

test-postgresql: setup system-packages
	$(ON_POSTGRESQL) $(DATABASE_TESTS) $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

lock: setup
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file requirements.lock

# `make lock-runtimes ARGS="go chess"` leaves the others as they are.
lock-runtimes: setup
	$(BIN)/python scripts/lock_runtimes.py $(ARGS)
