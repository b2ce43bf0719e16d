# Set-up and everyday commands for a Linux machine with no ROS. On a robot, use colcon.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

# A sourced ROS must not mix with the wheels.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint docs

demo: $(VENV)/.runtime
	$(BIN)/fer-ros demo

test: $(VENV)/.development
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.runtime
	$(BIN)/python tools/derive_files.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# Editable, so only a change to the messages or the packaging needs another build.
$(VENV)/.runtime: pyproject.toml setup.py CMakeLists.txt $(wildcard msg/* launch/* scripts/*) | $(BIN)/pip
	$(BIN)/pip install --editable '.[ros]'
	touch $@

$(VENV)/.development: requirements-dev.txt $(VENV)/.runtime
	$(BIN)/pip install --requirement $<
	touch $@
