PYTHON ?= python3
# The folder of training data that docs/training.md describes.
DATA ?= data
MODELS ?= src/hanmed/models
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BASE := .venv-demo/$(BIN)
DEV := .venv/$(BIN)
# glibc would return each batch's memory to the system and fault it in again, a third of the time.
TRAIN := MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000 $(DEV)/hanmed train

.PHONY: demo test model-tcm model-tumor benchmark

demo: .venv-demo/installed
	$(BASE)/hanmed extract tumor examples/reports.jsonl
	$(BASE)/hanmed extract tcm examples/inserts
	$(BASE)/hanmed extract tumor examples/reports.jsonl -o build/reports.xlsx
	$(BASE)/hanmed extract tcm examples/inserts -o build/inserts.xlsx

test: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/pytest -q

model-tcm: .venv/installed
	$(TRAIN) tcm "$(DATA)/tcm/train" "$(DATA)/tcm/headed-train.json" "$(DATA)/tcm/headed-train.bio" \
		--test "$(DATA)/tcm/test" --notes docs/cards/tcm.md --threads 1 -o "$(MODELS)/tcm" --overwrite

model-tumor: .venv/installed
	$(TRAIN) tumor "$(DATA)/tumor/train.xlsx" \
		--test "$(DATA)/tumor/test.xlsx" --notes docs/cards/tumor.md --threads 1 -o "$(MODELS)/tumor" --overwrite

benchmark: .venv/installed
	$(DEV)/python benchmarks/accuracy.py "$(DATA)"
	$(DEV)/python benchmarks/attributes.py "$(DATA)"
	$(DEV)/python benchmarks/speed.py "$(DATA)"
	$(DEV)/python benchmarks/scale.py

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(BASE)/python -m pip install -q -e .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/python -m pip install -q torch==2.13.0
	$(DEV)/python -m pip install -q -e ".[dev]"
	touch $@
