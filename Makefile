PYTHON ?= /usr/bin/python3
BIN := .venv/bin

# The Debian release that a package is for, as in trixie or trixie:arm64.
HERE := $(shell . /etc/os-release 2>/dev/null && echo $$VERSION_CODENAME)
export DEBIAN ?= $(HERE)

RUN_PACKAGES := python3-venv libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri libfontconfig1 libxrender1 \
	libfreenect0.5 tzdata alsa-utils
SYSTEMD_PYTHON_PACKAGES := gcc libc6-dev pkg-config python3-dev libsystemd-dev
TEST_PACKAGES := $(RUN_PACKAGES) $(SYSTEMD_PYTHON_PACKAGES) xvfb xserver-xorg-video-dummy xauth x11-xserver-utils xdotool openssl libfreenect-bin libusb-1.0-0-dev
DEB_PACKAGES := $(SYSTEMD_PYTHON_PACKAGES) python3-venv build-essential debhelper
BOOT_PACKAGES := mmdebstrap systemd-container procps
VM_PACKAGES := $(BOOT_PACKAGES) qemu-system-x86 e2fsprogs

.PHONY: demo test lint fuzz bench deb offline test-setup test-browser test-devices test-lowest test-boot test-upgrade test-vm lock run-tools test-tools

demo: run-tools
	$(BIN)/tagfloor demo

# Each of these commissions whole simulated halls.
SETUP_TESTS := tests/commissioning/test_setup.py tests/commissioning/test_backup_and_restore.py

test: test-tools build/promtool
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(SETUP_TESTS:%=--ignore %)

test-setup: test-tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(SETUP_TESTS)
	$(BIN)/pytest tests/commissioning/in_terminal.py

test-browser: test-tools
	@deploy/need-packages chromium fonts-dejavu-core
	$(BIN)/pytest tests/analysis/in_browser.py tests/panel/in_browser.py

test-devices: test-tools
	$(BIN)/pytest tests/devices/in_real_time.py tests/nodes/in_real_time.py

test-lowest: test-tools
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable '.[analysis,nodes]'
	build/lowest/bin/python -m tests.import_all

lint: test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: test-tools
	$(BIN)/pytest --numprocesses 2 --hypothesis-profile fuzz -m hypothesis tests/bad_input

bench: test-tools
	@deploy/need-packages time
	$(BIN)/python -m tests.benchmarks $(ONLY)

ifeq ($(DEBIAN),$(HERE))
deb:
	@deploy/need-packages $(DEB_PACKAGES)
	deploy/build-deb

offline: deb
	@deploy/need-packages apt-utils
	deploy/build-offline
else
deb offline:
	deploy/in-debian $(DEBIAN) make $@
endif

test-boot: test-tools offline
	@deploy/need-packages $(BOOT_PACKAGES)
	$(BIN)/pytest --verbose --durations=5 tests/boot/in_container.py tests/boot/node_alone.py

test-upgrade: test-tools offline
	@deploy/need-packages $(BOOT_PACKAGES) git
	$(BIN)/pytest --verbose tests/boot/from_first_release.py

test-vm: test-tools offline
	@deploy/need-packages $(VM_PACKAGES)
	$(BIN)/pytest --verbose --durations=5 tests/boot/in_vm.py

lock: test-tools
	$(BIN)/uv pip compile pyproject.toml --extra analysis --extra nodes --extra realsense $(LOCK_OPTIONS) -o requirements.txt
	$(BIN)/uv pip compile pyproject.toml --all-extras -c requirements.txt $(LOCK_OPTIONS) -o requirements-deb.txt
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev -c requirements-deb.txt $(LOCK_OPTIONS) -o requirements-dev.txt
	! grep '://' requirements*.txt

LOCK_OPTIONS := --quiet --universal --python-version 3.11 --no-header --no-annotate

run-tools:
	@deploy/need-packages $(RUN_PACKAGES)
	@$(MAKE) --silent .venv/run.stamp

test-tools:
	@deploy/need-packages $(TEST_PACKAGES)
	@$(MAKE) --silent .venv/test.stamp

build/promtool: | test-tools
	@deploy/fetch-promtool $@

.venv/run.stamp: requirements.txt pyproject.toml
	echo "Installing tagfloor and its Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/test.stamp: .venv/run.stamp requirements-dev.txt
	echo "Installing the test tools into .venv"
	$(BIN)/pip install --quiet --use-pep517 -r requirements-dev.txt
	touch $@
