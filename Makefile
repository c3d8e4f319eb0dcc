# Needs Python 3.11 or later. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
EVERYTHING := .[server,postgres,dev]

.PHONY: run test check live studio bench constraints

run: .venv/.core
	@$(BIN)/segue $(ARGS)

test: .venv/.all
	$(BIN)/pytest -q -n 2 --dist worksteal $(ARGS)

check: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

# Needs the services that .ci/run starts.
live: .venv/.all
	$(BIN)/pytest -q -m live $(ARGS)

studio: .venv/.all
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGGRAPH_NO_VERSION_CHECK=true $(BIN)/langgraph dev $(ARGS)

# DATA is the folder of public data that docs/benchmarks.md describes.
bench: .venv/.all
	@test -d "$(DATA)" || { echo "Name the data: make bench DATA=FOLDER"; exit 2; }
	$(BIN)/python benchmarks/detectors.py --data "$(DATA)"
	$(BIN)/python benchmarks/research.py --data "$(DATA)"
	$(BIN)/python benchmarks/claims.py --data "$(DATA)"
	$(BIN)/python benchmarks/turns.py --embedded 6
	$(BIN)/python benchmarks/storage.py
	$(BIN)/python benchmarks/durability.py
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/throughput.py

constraints: $(BIN)/uv
	$(BIN)/uv pip compile -q pyproject.toml --extra server --extra postgres --extra dev --universal \
		--python-version 3.11 --no-header --no-annotate -o constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Segue needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	@echo "Setting up .venv, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q --disable-pip-version-check uv

# uv takes seconds where pip takes minutes, but only pip knows about a mirror set in pip.conf.
install = $(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -c constraints.txt -e '$(1)' \
	|| $(BIN)/python -m pip install -q -c constraints.txt -e '$(1)'

.venv/.core: pyproject.toml constraints.txt | $(BIN)/uv
	@$(call install,.)
	@touch $@

.venv/.all: pyproject.toml constraints.txt | $(BIN)/uv
	@$(call install,$(EVERYTHING))
	@touch $@ .venv/.core
