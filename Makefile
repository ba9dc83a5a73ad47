PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test quick lint lint-scripts format-scripts bench pictures

run: .venv/.installed
	$(BIN)/statelab $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest $(ARGS)

quick: .venv/.installed-dev
	$(BIN)/pytest -m "not browser and not slow" $(ARGS)

lint: .venv/.installed-dev lint-scripts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-scripts: node_modules/.installed
	npm run --silent lint

format-scripts: node_modules/.installed
	npm run --silent format

# docs/reference/performance.md says what DATA must hold. ONLY picks some of the benchmarks.
WITHOUT_DATA = layer regression reading waiting dashboard search classroom server_memory
ONLY ?= tsetlin_speed convolution dense sequences rewriting default_accuracy fsm_speed scaling peak_memory noisy_traces own_examples acceptors asking word_vectors large_corpus sinking commands $(WITHOUT_DATA)
bench: .venv/.installed-dev .peers/.installed
	@test -d "$(DATA)" || { echo "Give the data folder: make bench DATA=path"; exit 2; }
	for name in $(filter-out $(WITHOUT_DATA),$(ONLY)); do $(BIN)/python -m benchmarks.$$name "$(DATA)" $(ARGS) || exit; done
	for name in $(filter $(WITHOUT_DATA),$(ONLY)); do $(BIN)/python -m benchmarks.$$name $(ARGS) || exit; done

pictures: .venv/.installed-dev
	$(BIN)/python -m benchmarks.pictures

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

node_modules/.installed: package.json package-lock.json
	npm ci --silent
	touch $@

.peers/.installed: benchmarks/requirements-peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet -r $<
	touch $@
