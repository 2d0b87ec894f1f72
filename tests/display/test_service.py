"""`tagfloor display --service` on an X server without a screen, with the test as its engine."""

import os
import shutil
import signal
import struct
import subprocess
from contextlib import ExitStack, closing

import numpy as np
import pytest

from appliance.faults import Fault
from appliance.link import Server
from appliance.site import REFERENCE_SITE
from appliance.storage.site_file import site_text
from tests.doubles.processes import TAGFLOOR, started, wait_for
from tests.doubles.systemd import Systemd

WIDTH, HEIGHT = 640, 360


class Room:
    def __init__(self, stack, folder):
        self._stack, self._folder, self.site = stack, folder, folder / "site.toml"
        self.systemd = stack.enter_context(closing(Systemd(folder)))
        self.engine = stack.enter_context(closing(Server(folder / "engine.sock")))
        self.faults = []
        self._screen = ["-screen", 0, f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]

    def start_x(self, *number):
        command = ["Xvfb", *number, "-displayfd", 1, *self._screen, "-fbdir", self._folder]
        self.x = self._stack.enter_context(started(command))
        self._stack.callback(self.stop_x, self.x)
        self.environment = {**os.environ, "DISPLAY": f":{self.x.stdout.readline().strip()}"}

    def stop_x(self, x):
        x.terminate()  # so that it removes its socket
        x.wait()

    def start_display(self):
        options = ["--service", "--site", self.site, "--socket", self._folder / "engine.sock"]
        variables = self.environment | self.systemd.variables
        self.display = self._stack.enter_context(
            started([TAGFLOOR, "display", *options], variables)
        )

    def until(self, condition):
        def look():
            assert self.display.poll() is None, self.display.stderr.read()
            self.engine.admit()
            self.engine.publish("faults", self.faults)
            return self.engine.display and condition(self.engine.display)

        wait_for(look)

    def until_codes(self, *codes):
        self.until(lambda health: tuple(fault.code for fault in health.faults) == codes)

    def lit(self, rows, columns=slice(170, 470)):
        dump = (self._folder / "Xvfb_screen0").read_bytes()
        (header,), (colours,) = struct.unpack_from(">I", dump), struct.unpack_from(">I", dump, 76)
        pixels = np.frombuffer(dump, np.uint8, WIDTH * HEIGHT * 4, header + 12 * colours)
        return (pixels.reshape(HEIGHT, WIDTH, 4)[rows, columns, :3].max(axis=2) > 100).sum()


@pytest.fixture
def room(tmp_path):
    with ExitStack() as stack:
        room = Room(stack, tmp_path)
        room.start_x()
        yield room


def test_the_display_waits_for_its_screen_and_its_site_and_says_so(room):
    middle, foot, edge = slice(100, 260), slice(325, 345), slice(0, 20)
    room.stop_x(room.x)
    room.start_display()
    room.until_codes("display-no-screen", "site-missing")
    room.systemd.wait_for("READY=1")
    assert not room.systemd.times("WATCHDOG=1")

    room.start_x(room.environment["DISPLAY"])
    room.until_codes("site-missing")
    room.until(lambda _: room.lit(middle) > 1000)
    room.systemd.wait_for("WATCHDOG=1")
    assert not room.lit(edge)

    room.site.write_text(site_text(REFERENCE_SITE))
    room.faults = [Fault("sensor-absent", sensor="south-west")]
    room.until_codes()
    room.until(lambda _: room.lit(edge) and room.lit(foot) > 100 and not room.lit(middle))

    room.site.write_text("nonsense")
    room.display.send_signal(signal.SIGHUP)
    room.until(lambda health: [one.severity for one in health.faults] == ["degraded"])
    assert room.lit(edge)
    room.display.terminate()
    assert room.display.wait(30) == 0


@pytest.mark.skipif(not shutil.which("xrandr"), reason="xrandr is in x11-xserver-utils")
def test_the_picture_follows_a_screen_that_changes_size(room):
    room.site.write_text(site_text(REFERENCE_SITE))
    room.start_display()
    room.until(lambda health: health.size == (WIDTH, HEIGHT))
    for arguments in (
        "--newmode small 10 400 410 420 430 300 310 320 330",
        "--addmode screen small",
        "--output screen --mode small",
    ):
        subprocess.run(["xrandr", *arguments.split()], env=room.environment, check=True)
    room.until(lambda health: health.size == (400, 300))
    frames = room.engine.display.frames
    room.until(lambda health: health.frames > frames)
