PYTHON ?= python3
BIN := .venv/bin

.PHONY: compile demo test lint bench

demo: .venv/.plain
	$(BIN)/unknot repair examples/plan.csv
	$(BIN)/unknot solve examples/assignment.wcsp

compile: .venv/.plain
	$(BIN)/unknot compile

test: .venv/.test
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python benchmarks/field.py field --every 5
	$(BIN)/python benchmarks/constraints.py six sudokus queens
	$(BIN)/python benchmarks/cost_networks.py paper closed
	$(BIN)/python benchmarks/random_networks.py quick proofs polypus
	$(BIN)/python benchmarks/numbers_in_time.py plans

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# mypy reads the optional libraries too.
.venv/.lint: .venv/.test

.venv/.test .venv/.lint .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
