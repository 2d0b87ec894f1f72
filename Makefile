PYTHON ?= /usr/bin/python3
BIN := .venv/bin

RUN_PACKAGES := python3-venv libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri libfontconfig1 libfreenect0.5
TEST_PACKAGES := $(RUN_PACKAGES) xvfb xauth libfreenect-bin gcc libc6-dev libusb-1.0-0-dev

.PHONY: demo test lint bench lock run-tools test-tools

demo: run-tools
	$(BIN)/tagfloor demo

test: test-tools
	$(BIN)/pytest

lint: test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: test-tools
	$(BIN)/python -m tests.benchmarks $(ONLY)

lock: test-tools
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml $(LOCK_OPTIONS) -o requirements.txt
	$(BIN)/uv pip compile pyproject.toml --group dev -c requirements.txt $(LOCK_OPTIONS) -o requirements-dev.txt
	! grep '://' requirements.txt requirements-dev.txt

LOCK_OPTIONS := --quiet --universal --python-version 3.11 --no-header --no-annotate

run-tools:
	@deploy/need-packages $(RUN_PACKAGES)
	@$(MAKE) --silent .venv/run.stamp

test-tools:
	@deploy/need-packages $(TEST_PACKAGES)
	@$(MAKE) --silent .venv/test.stamp

.venv/run.stamp: requirements.txt pyproject.toml
	echo "Installing tagfloor and its Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/test.stamp: .venv/run.stamp requirements-dev.txt
	echo "Installing the test tools into .venv"
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
