PYTHON ?= python3
SOURCE ?= sim
BIN := .venv/bin
ROBOT := .venv/robot
KILTED := .venv/kilted
# One worker for each core; the tests of one file share their fixtures in one worker.
PYTEST := -m pytest -n auto --dist loadfile
# A sourced ROS 2 would put its own packages ahead of the ones in .venv.
unexport PYTHONPATH AMENT_PREFIX_PATH ROS_DISTRO RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE
export SOURCE
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test test-papers test-install test-browser test-kilted test-robot lint benchmark lock

demo: .venv/demo.installed
	$(BIN)/sign-perception demo $(ARGS) "$$SOURCE"

test: .venv/dev.installed
	$(BIN)/python $(PYTEST)

test-browser: .venv/dev.installed
	$(BIN)/python -m pytest -m browser

test-kilted: $(KILTED)/installed
	ROS_PYTHON_CHECK_FIELDS=1 $(KILTED)/bin/python $(PYTEST) -m "not data and not browser" test/nodes

test-papers: .venv/dev.installed
	$(BIN)/python -m pytest -m heavy

test-install: .venv/dev.installed
	$(BIN)/python -m pytest -m install

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The README's recipe for a robot, on Debian's Python, NumPy 1, OpenCV, cv_bridge and colcon.
test-robot: $(ROBOT)/installed
	$(ROBOT)/bin/python -c "import colcon_ros, cv_bridge"
	$(ROBOT)/bin/python $(PYTEST) -m "not (data or heavy or install or browser)"

benchmark: .venv/dev.installed .venv/peer/installed
	$(BIN)/python -m benchmarks.speed --peer .venv/peer/bin/python

# Needs uv.
lock:
	uv pip compile $(LOCK) setup.py requirements/ros.in requirements/dev.in --extra train \
		--extra cluster -o requirements/dev.lock
	uv pip compile $(LOCK) setup.py requirements/ros.in -c requirements/dev.lock \
		-o requirements/demo.lock
LOCK := --quiet --universal --python-version 3.10 --no-header --no-annotate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements/%.lock setup.py | $(BIN)/python
	$(BIN)/python -m pip install -qq --no-deps -r $<
	$(BIN)/python -m pip install -qq --no-deps --config-settings editable_mode=compat -e .
	touch $@

$(ROBOT)/installed: requirements/robot.txt requirements/ros.in
	/usr/bin/python3 -m venv --system-site-packages $(ROBOT)
	$(ROBOT)/bin/python -m pip install --quiet -r requirements/robot.txt -r requirements/ros.in \
		"hypothesis>=6.100"
	touch $@

$(KILTED)/installed: requirements/kilted.txt setup.py
	$(PYTHON) -m venv $(KILTED)
	$(KILTED)/bin/python -m pip install --quiet -r $< .
	touch $@

.venv/peer/installed:
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/python -m pip install --quiet mediapipe==0.10.21
	touch $@
