"""`tagfloor display --service` on an X server without a screen, with the test as its engine."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import cv2
import pytest

from appliance.display.fault_notice import ONSET_SECONDS
from appliance.faults.table import Fault
from appliance.hours.tracker import HoursTracker
from appliance.ipc.messages import PanelHealth, panel_socket
from appliance.ipc.server import Server
from appliance.ipc.subscriber import Subscriber
from appliance.model.scene import Guide, Moment, Scene
from appliance.runtime.monitor import Monitor
from appliance.site.calibration import Calibration, PictureFit
from appliance.site.schema import Projector
from appliance.storage.game_log.writer import GameLog
from appliance.storage.site.calibration_file import save_calibration
from appliance.storage.site.site_file import site_text
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.systemd import SystemdService
from tests.support.display.hearing import captured, file_device, likeness
from tests.support.display.studio import site_with
from tests.support.doubles.processes import TAGFLOOR, started, wait_for
from tests.support.doubles.screen import x_server
from tests.support.doubles.systemd import Systemd

WIDTH, HEIGHT = 640, 360
MIDDLE, FOOT, EDGE = slice(100, 260), slice(325, 345), slice(0, 20)


class Room:
    def __init__(self, stack, folder):
        self._stack, self._folder, self.site = stack, folder, folder / "site.toml"
        self.systemd = stack.enter_context(closing(Systemd(folder)))
        self.engine = stack.enter_context(closing(Server(folder / "engine.sock")))
        self.faults, self.scene, self.guide = [], None, None
        self._x = stack.enter_context(ExitStack())

    def start_x(self, *display):
        self.screen = self._x.enter_context(x_server((WIDTH, HEIGHT), *display))

    def stop_x(self):
        self._x.close()

    def start_display(self):
        options = ["--service", "--site", self.site, "--socket", self._folder / "engine.sock"]
        variables = self.screen.environment | self.systemd.variables
        self.display = self._stack.enter_context(
            started([TAGFLOOR, "display", *options], variables)
        )

    def until(self, condition):
        def look():
            assert self.display.poll() is None, self.display.stderr.read()
            self.engine.poll()
            self.engine.publish("faults", self.faults)
            if self.scene:
                self.engine.publish("scene", replace(self.scene, t=time.monotonic()))
            if self.guide:
                self.engine.publish("guide", self.guide)
            return self.engine.display and condition(self.engine.display)

        wait_for(look)

    def until_codes(self, *codes):
        self.until(lambda health: tuple(fault.code for fault in health.faults) == codes)

    def until_frames(self, count):
        """Counted from the next report, so that all of them are drawn from now on."""
        now = time.monotonic()
        self.until(lambda health: health.t > now)
        first = self.engine.display.frames
        self.until(lambda health: health.frames >= first + count)

    def write_site(self, **settings):
        self.site.write_text(site_text(site_with(**settings)))

    def lit(self, rows, columns=slice(170, 470)):
        return (self.screen.picture()[rows, columns].max(axis=2) > 100).sum()


@pytest.fixture
def room(tmp_path):
    with ExitStack() as stack:
        room = Room(stack, tmp_path)
        room.start_x()
        yield room


def test_the_display_waits_for_its_screen_and_its_site_and_says_so(room):
    room.stop_x()
    room.start_display()
    room.until_codes("display-no-screen", "site-missing")
    room.systemd.wait_for("READY=1")
    assert not room.systemd.times("WATCHDOG=1")

    room.start_x(room.screen.environment["DISPLAY"])
    room.until_codes("site-missing")
    room.until(lambda _: room.lit(MIDDLE) > 1000)
    room.systemd.wait_for("WATCHDOG=1")
    assert not room.lit(EDGE)

    room.write_site(sound=False)
    room.faults = [Fault("sensor-absent", sensor="south-west")]
    room.until_codes()
    room.until(lambda _: room.lit(EDGE) and room.lit(FOOT) > 100 and not room.lit(MIDDLE))

    room.site.write_text("nonsense")
    room.display.send_signal(signal.SIGHUP)
    room.until(lambda health: [one.severity for one in health.faults] == ["degraded"])
    assert room.lit(EDGE)
    room.display.terminate()
    assert room.display.wait(30) == 0


@pytest.mark.skipif(not shutil.which("xrandr"), reason="xrandr is in x11-xserver-utils")
def test_the_picture_follows_a_screen_that_changes_size_and_the_engine_reports_it(room, tmp_path):
    def is_reported():
        return "screen-changed" in [fault["code"] for fault in monitor.status()["faults"]]

    room.write_site(sound=False)
    field, whole = (7, 6), Projector(corners=((-1, 6.5), (8, 6.5), (8, -0.5), (-1, -0.5)))
    fit = PictureFit(
        projectors=[whole], screen=(WIDTH, HEIGHT), lit_field=field, sought_field=field, error_cm=1
    )
    save_calibration(tmp_path, Calibration(picture=fit), "projector")
    watch = SiteWatcher(room.site, SystemdService(lambda: False))
    monitor = Monitor(
        room.engine, watch, HoursTracker(room.site), GameLog(tmp_path, None, "recording")
    )
    room.start_display()
    room.until(lambda health: health.size == (WIDTH, HEIGHT))
    assert not is_reported()

    room.screen.resize(400, 300)
    room.until(lambda health: health.size == (400, 300))
    room.until_frames(1)
    assert is_reported()

    room.screen.resize(WIDTH, HEIGHT)
    room.until(lambda health: health.size == (WIDTH, HEIGHT))
    room.until(lambda _: room.lit(slice(0, HEIGHT), slice(560, 580)) > 200)  # the far border
    assert not is_reported()


def test_keys_give_orders_and_none_closes_the_picture(room):
    orders = []
    room.engine.handle = lambda order: orders.append(order.kind) or {}
    room.write_site(sound=False)
    room.start_display()
    room.until(lambda health: health.frames)
    assert (
        subprocess.check_output(["xdotool", "getwindowfocus", "-f"], env=room.screen.environment)
        != b"1\n"
    )

    room.screen.press("Escape", "q", "alt+F4", "super+Return", "Next", "Prior", "Return")
    room.until(lambda _: len(orders) == 4)
    room.screen.press("b", "period", "shift+F5", "Right", "Left")
    room.until(lambda _: len(orders) == 9)
    assert orders == ["toggle", "next", "pause", "resume", *["toggle"] * 3, "next", "pause"]

    subprocess.run(["xdotool", "keydown", "Next"], env=room.screen.environment, check=True)
    room.until(lambda _: len(orders) == 10)
    subprocess.run(["xdotool", "keyup", "Next"], env=room.screen.environment, check=True)
    room.screen.press("Return", "l")
    room.until(lambda _: len(orders) == 12)
    assert orders[9:] == ["next_lesson", "resume", "next_lesson"]

    room.engine.handle = None
    room.screen.press("b")
    room.until_frames(5)


def test_a_tag_is_heard_except_under_a_guide_or_when_muted(room, tmp_path):
    def tag():
        room.scene = Scene(0, moments=(Moment(time.monotonic(), "tag", 1, 1),))
        room.until_frames(10)

    def is_heard():
        tag()
        return likeness(captured(sound), "tag") > 0.9

    sound = tmp_path / "sound.raw"
    room.write_site(sound_device=file_device(sound))
    room.scene, room.guide = Scene(0), Guide("Stand on the mark")
    room.start_display()
    room.until(lambda health: health.frames and len(captured(sound)))
    for _ in range(2):
        tag()
    assert not captured(sound).any()

    room.guide = None
    wait_for(is_heard)

    room.write_site(sound_device=file_device(sound), sound=False)
    room.display.send_signal(signal.SIGHUP)
    room.until_frames(20)
    length = len(captured(sound))
    tag()
    assert len(captured(sound)) == length


def test_closed_is_dark_despite_faults_and_broken_down_play_is_not_shown(room, tmp_path):
    os.mkfifo(stuck := tmp_path / "stuck")  # and a sound device that hangs stops no picture
    room.write_site(sound_device=file_device(stuck))
    room.scene, room.faults = Scene(0), [Fault("play-broken-down")]
    room.start_display()
    room.until_codes("no-sound")  # which takes longer than a fault takes to show
    assert room.lit(EDGE) and not room.lit(FOOT)

    room.scene, room.faults = Scene(0, phase="closed"), [Fault("no-sensors")]
    room.until(lambda _: not room.screen.picture().any())
    until = time.monotonic() + ONSET_SECONDS
    room.until(lambda _: room.screen.picture().any() or time.monotonic() > until)
    assert not room.screen.picture().any()


def test_holding_the_pause_key_puts_a_code_on_the_floor_that_a_camera_can_read(room, tmp_path):
    link = f"http://192.168.100.100:8080/pair/{'9f' * 16}"
    is_dark = cv2.QRCodeEncoder.create().encode(link)[2:-2, 2:-2] == 0  # without its border
    rows = ["".join(map(str, row)) for row in is_dark.astype(int)]
    asked, orders = [None], []

    def is_asked():
        """This test is the panel too."""
        asked.extend(cue.pairing_asked_at for _, cue in panel.messages())
        panel.report_panel(PanelHealth(0, link, 0, [], rows if asked[-1] else []))
        return bool(asked[-1])

    def scanned():
        picture = cv2.resize(room.screen.picture(), None, fx=3, fy=3)
        return cv2.QRCodeDetector().detectAndDecode(picture)[0]

    corners = (2, 3.85), (5, 3.85), (5, 2.15), (2, 2.15)  # as fine as a real projector's pixels
    room.write_site(projectors=(Projector(corners=corners),), sound=False)
    room.scene, room.engine.site = Scene(0, phase="paused", pause_cause="staff"), site_with()
    room.engine.handle = lambda command: orders.append(command.kind) or {}
    room.start_display()
    room.until_frames(2)
    with closing(Subscriber(panel_socket(tmp_path / "engine.sock"), [])) as panel:
        pressed_at = time.monotonic()
        subprocess.run(["xdotool", "keydown", "Prior"], env=room.screen.environment, check=True)
        room.until(lambda _: is_asked())
        assert asked[-1] - pressed_at > 3 and set(orders) <= {"pause"}
        room.until(lambda _: is_asked() and scanned() == link)
        room.scene = Scene(0, phase="countdown", seconds_left=3)
        room.until(lambda _: not is_asked() and not scanned())
