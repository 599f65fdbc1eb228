PYTHON ?= python3
# The folder of training data that docs/training.md describes.
DATA ?= data
MODELS ?= src/hanmed/models
# More options for every `hanmed train`, such as --device cpu.
OPTIONS ?=
# What the offline kit is for.
SYSTEM ?= windows
PYTHONS ?= 3.11 3.12 3.13 3.14

BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BASE := .venv-demo/$(BIN)
DEV := .venv/$(BIN)
# glibc would return each batch's memory to the system and fault it in again, a third of the time.
TRAIN := MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000 $(DEV)/hanmed train

TASKS := tcm tumor clinical
tcm.data := tcm/train tcm/headed-train.json tcm/headed-train.bio
tcm.unlabelled := tcm/unlabelled.jsonl
tcm.test := tcm/test
tumor.data := tumor/train.xlsx
tumor.unlabelled := tumor/unlabelled.jsonl
tumor.test := tumor/test.xlsx
clinical.data := clinical/train-part1.txt clinical/train-part2.txt
clinical.unlabelled := tumor/unlabelled.jsonl
clinical.test := clinical/test.jsonl
# Each teacher is RECIPE.SEED.
tcm.teachers := tcm-teacher.0 tcm-teacher.1 tcm-teacher.2 tcm.0 tcm.1
tumor.teachers := tumor-teacher.0 tumor-teacher.1 tumor-teacher.2 tumor.0
clinical.teachers := clinical-teacher.0 clinical-teacher.1 clinical-teacher.2 clinical.0 clinical.1
# What each distilled model is then continued on, from build/labels. A file that stands twice weighs double.
tcm.dev := contest-inserts inserts
tcm.labels := $(tcm.dev:%=%.train) inserts.train invented-inserts invented-inserts
tcm.continuing := epochs=10 dropout=0.2 augmentation.lexicon=0.6 augmentation.swap=0.25
tumor.dev := train new-hospital tumor-notes tumor-imaging invented-reports
tumor.labels := $(tumor.dev:%=%.train) invented-reports.train
tumor.continuing := epochs=16 learning_rate=2.5e-3 dropout=0.2 augmentation.invented=0.4 augmentation.rewrite=0.3
clinical.dev := notes clinical-passages
clinical.labels := $(clinical.dev:%=%.train) invented-notes
clinical.continuing := epochs=14 learning_rate=1.2e-3 dropout=0.15 augmentation.lexicon=0.4 augmentation.swap=0.3
# Some are continued a second time with these changes, for another teacher of the narrow model.
tcm.second := epochs=9 blend=0 seed=1
clinical.second := learning_rate=2e-3 dropout=0.2 augmentation.lexicon=0.5 augmentation.swap=0.2
narrowing := batch_size=16 dropout=0.03 learning_rate=3e-3 distillation.gold=0.15
tcm.narrowing := narrow=156 epochs=16 distillation.copies=16
# The bundled one came by way of narrow=188, in 16 epochs more.
tumor.narrowing := narrow=156 epochs=18 distillation.copies=18 distillation.gold=0.3 learning_rate=2.5e-3
clinical.narrowing := narrow=156 epochs=20 distillation.copies=20

data = $(foreach file,$($(1).data),"$(DATA)/$(file)")
teachers = $(addprefix build/teachers/,$($(1).teachers))
labelled = $(foreach name,$($(1).labels),build/labels/$(name).jsonl) $(foreach name,$($(1).dev),--dev build/labels/$(name).dev.jsonl)
wide = build/wide/$(1) $(if $($(1).second),build/second/$(1))

.PHONY: demo test test-windows kit benchmark $(TASKS:%=model-%)
.SECONDEXPANSION:

demo: .venv-demo/installed
	$(BASE)/hanmed extract tumor examples/reports.jsonl
	$(BASE)/hanmed extract tcm examples/inserts
	$(BASE)/hanmed extract clinical examples/note.txt
	$(BASE)/hanmed extract tumor examples/reports.jsonl -o build/reports.xlsx
	$(BASE)/hanmed extract tcm examples/inserts -o build/inserts.xlsx

test: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports --no-cache
	OMP_NUM_THREADS=1 $(DEV)/pytest -q --numprocesses 2 --dist worksteal

test-windows:
	$(MAKE) kit SYSTEM=windows PYTHONS=3.11
	kit/wine.sh build/hanmed-windows.zip build/wine

kit: .venv-kit/installed
	.venv-kit/$(BIN)/python kit/build.py $(SYSTEM) build $(PYTHONS)

$(TASKS:%=model-%): model-%: $$(call wide,%)
	$(TRAIN) $* $(call labelled,$*) --from $< $(addprefix --teacher ,$^) --unlabelled "$(DATA)/$($*.unlabelled)" \
		$(addprefix --set ,$($*.continuing) $(narrowing) $($*.narrowing)) \
		--test "$(DATA)/$($*.test)" --notes docs/cards/$*.md -o "$(MODELS)/$*" --overwrite $(OPTIONS)

$(TASKS:%=build/wide/%): build/wide/%: build/base/% build/labels
	$(TRAIN) $* $(call labelled,$*) --from $< $(addprefix --set ,$($*.continuing)) -o $@ --overwrite $(OPTIONS)

$(TASKS:%=build/second/%): build/second/%: build/base/% build/labels
	$(TRAIN) $* $(call labelled,$*) --from $< $(addprefix --set ,$($*.continuing) $($*.second)) -o $@ --overwrite $(OPTIONS)

$(TASKS:%=build/base/%): build/base/%: $$(call teachers,%) | .venv/installed
	$(TRAIN) $* $(call data,$*) $(addprefix --teacher ,$(call teachers,$*)) --unlabelled "$(DATA)/$($*.unlabelled)" \
		-o $@ $(OPTIONS)

build/labels: $(wildcard labels/*.jsonl) | .venv/installed
	$(DEV)/python tools/join_labels.py "$(DATA)" $@
	touch $@

build/teachers/%: | .venv/installed
	$(TRAIN) $(basename $*) $(call data,$(subst -teacher,,$(basename $*))) --set seed=$(subst .,,$(suffix $*)) \
		-o $@ $(OPTIONS)

benchmark: $(TASKS:%=build/spacy/%/model-best) $(TASKS:%=build/crf/%.crfsuite) build/labels .venv/benchmark
	$(DEV)/python benchmarks/accuracy.py "$(DATA)" docs/calibration.svg
	$(DEV)/python benchmarks/attributes.py "$(DATA)"
	$(DEV)/python benchmarks/exports.py "$(DATA)"
	$(DEV)/python benchmarks/cards.py "$(DATA)" build/labels docs/flag.svg
	$(DEV)/python benchmarks/speed.py "$(DATA)" build docs/speed.svg
	$(DEV)/python benchmarks/training.py "$(DATA)"
	$(DEV)/python benchmarks/reviewing.py "$(DATA)"
	$(DEV)/python benchmarks/scale.py

build/spacy/%/model-best: | .venv/benchmark
	$(DEV)/python benchmarks/spacy_peer.py "$(DATA)" $* build/spacy/$*

build/crf/%.crfsuite: | .venv/benchmark
	$(DEV)/python benchmarks/crf_peer.py "$(DATA)" $* $@

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(BASE)/python -m pip install -q -e .
	touch $@

.venv-kit/installed:
	$(PYTHON) -m venv .venv-kit
	.venv-kit/$(BIN)/python -m pip install -q uv
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/python -m pip install -q torch==2.13.0
	$(DEV)/python -m pip install -q -e ".[dev]"
	touch $@

.venv/benchmark: .venv/installed
	$(DEV)/python -m pip install -q -e ".[benchmark]"
	touch $@
