PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
MEASURE := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python
PEER := .venv-peers/bin/python

.PHONY: demo test lint models

demo: .venv/core
	$(BIN)/harken demo

# With threads of their own, the two processes would wait for each other.
test: .venv/everything .venv/node_modules/axe-core
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: .venv/everything
	$(BIN)/python scripts/build_models.py

benchmark-%: .venv/everything .venv-peers/ready
	$(MEASURE) benchmarks/$*.py $(PEER)

benchmark-camera_speed: .venv/everything .venv-mediapipe/ready
	$(MEASURE) benchmarks/camera_speed.py .venv-mediapipe/bin/python

benchmark-gait: .venv/everything .venv-mobgap/ready
	$(MEASURE) benchmarks/gait.py .venv-mobgap/bin/python

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/everything: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/core

# For the dashboard's tests, which skip the audit without it.
.venv/node_modules/axe-core: | $(BIN)/python
	-npm install --silent --no-save --prefix .venv axe-core@4.14.2

.venv-peers/ready: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	$(PEER) -m pip install --quiet --requirement $<
	touch $@

.venv-mediapipe/ready:
	$(PYTHON) -m venv .venv-mediapipe
	.venv-mediapipe/bin/python -m pip install --quiet mediapipe==0.10.21
	touch $@

.venv-mobgap/ready:
	$(PYTHON) -m venv .venv-mobgap
	.venv-mobgap/bin/python -m pip install --quiet mobgap==1.2.0
	touch $@
