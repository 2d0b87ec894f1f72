"""Projectors by connector: on a real X server with several outputs, and in the engine."""

import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from appliance.display import connectors
from appliance.display.connectors import Output, arrangement
from appliance.display.projectors import Layout
from appliance.hours.tracker import HoursTracker
from appliance.ipc.messages import DisplayHealth, ProjectorHealth, VenueHealth
from appliance.model.errors import UserError
from appliance.model.scene import Scene
from appliance.runtime.monitor import Monitor
from appliance.site.outputs import connectors_of
from appliance.site.schema import Projector
from appliance.site.venue import ProjectorPower
from appliance.storage.site.site_file import parse_site, site_text
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.systemd import SystemdService
from tests.display.test_service import Room
from tests.runtime.test_engine import opened, play
from tests.support.display.states import circle
from tests.support.display.studio import site_with
from tests.support.doubles.screen import x_with_outputs
from tests.support.installer import changed

WEST, EAST = (
    Projector(
        corners=((x, 6), (x + 4, 6), (x + 4, 0), (x, 0)),
        viewport=(left, 0, 640, 480),
        connector=name,
    )
    for x, left, name in ((0, 0, "DUMMY1"), (3, 640, "DUMMY2"))
)


def test_each_picture_goes_to_its_own_connector_and_none_to_a_monitor(tmp_path):
    def is_lit(name):
        """Where the circle in the east is, within that output."""
        left, top, width, height = room.engine.display.outputs[name]
        picture = room.screen.picture()[top : top + height, left : left + width]
        return (picture[200:280, 400:560].max(axis=2, initial=0) > 150).sum() > 300

    with ExitStack() as stack:
        room = Room(stack, tmp_path)
        room.screen = stack.enter_context(x_with_outputs())
        room.screen.plug("DUMMY2")  # as a clone of the monitor on DUMMY0, and the first is late
        room.write_site(projectors=(WEST, EAST), sound=False)
        room.scene = Scene(0, (circle(1, 6.0, 3.0, "tagger"),))
        room.start_display()
        room.until(lambda health: list(health.unlit) == [0])
        (fault,) = room.engine.display.faults
        assert fault.label == "projector-missing (projector-1)"
        assert fault.detail == "nothing is on DUMMY1, but something is on DUMMY0"
        room.until(lambda _: is_lit("DUMMY2"))
        assert room.engine.display.outputs["DUMMY2"] == (0, 0, 640, 480)
        assert not room.screen.picture()[:, 640:].any()

        room.screen.plug("DUMMY1")
        room.until_codes()
        room.until(lambda health: health.outputs["DUMMY2"][0] == 640 and is_lit("DUMMY2"))
        assert room.screen.picture()[:, :640].any() and not is_lit("DUMMY1")
        assert not room.screen.picture()[:, 1280:].any()
        assert room.engine.display.size == (1280, 480)


def test_what_xrandr_prints_is_read(monkeypatch):
    text = (
        "Screen 0: minimum 320 x 200, current 3200 x 1080, maximum 16384 x 16384\n"
        "eDP-1 connected primary (normal left inverted right x axis y axis)\n"
        "   1366x768      60.00 +\n"
        "HDMI-1 connected 1920x1080+0+0 (normal left inverted right x axis y axis) 0mm x 0mm\n"
        "   1920x1080i    60.00    50.00  \n"
        "   1920x1080     60.00*+  50.00  \n"
        "DP-1-1 disconnected 1280x800+1920+0 (normal left inverted) 0mm x 0mm\n"
        "  1280x800 (0x4b) 83.500MHz -HSync +VSync\n"
        "        h: width  1280 start 1352 end 1480 total 1680 skew    0 clock  49.70KHz\n"
        "VGA-1 unknown connection (normal left inverted right x axis y axis)\n"
    )
    monkeypatch.setattr(connectors, "xrandr", lambda: text)
    assert connectors.x_outputs() == {
        "eDP-1": Output(True, None, {(1366, 768): "1366x768"}),
        "HDMI-1": Output(True, (0, 0, 1920, 1080), {(1920, 1080): "1920x1080"}),
        "DP-1-1": Output(False, (1920, 0, 1280, 800), {}),
        "VGA-1": Output(True, None, {}),
    }


def test_a_projector_that_drops_out_or_lacks_its_resolution_is_not_drawn():
    site, sizes = site_with((WEST, EAST)), {"DUMMY1": (640, 480), "DUMMY2": (640, 480)}
    good = Output(True, (800, 0, 640, 480), {(640, 480): "640x480"})
    for first, code in (
        (Output(False, (0, 0, 640, 480), {}), "projector-missing"),
        (Output(True, (0, 0, 800, 600), {(800, 600): "800x600"}), "projector-dark"),
    ):
        outputs = {"DUMMY1": first, "DUMMY2": good}
        assert arrangement(outputs, sizes) == []  # which would make the other blink
        layout = Layout(site, outputs, ())
        assert [(fault.code, fault.sensor) for fault in layout.faults] == [(code, "projector-1")]
        assert layout.site.projectors == (changed(EAST, viewport=good.place),)
    layout = Layout(site, {"eDP-1": good}, ())
    assert layout.is_blank
    assert [fault.code for fault in layout.faults] == ["no-projector"]


def test_viewports_are_bound_to_the_outputs_that_they_fill():
    left, right = WEST.viewport, EAST.viewport
    assert connectors_of([left, right], {"DP-1": right, "DP-2": left}) == ["DP-2", "DP-1"]
    assert connectors_of([left, right], {"DP-1": (0, 0, 1280, 480)}) == ["DP-1", "DP-1"]
    assert connectors_of([left], {"DP-1": left, "DP-2": left}) is None
    assert connectors_of([left], {"DP-1": (0, 0, 1280, 480)}) is None


@pytest.mark.parametrize("told_by", ["display", "pjlink"])
def test_play_shrinks_to_what_is_lit(tmp_path, told_by):
    def players(is_dark):
        now, unlit = time.monotonic(), [0] * (is_dark and told_by == "display")
        power = "cooling" if is_dark and told_by == "pjlink" else "on"
        server.display = DisplayHealth(now, 1, 60, (1280, 480), (), {}, unlit)
        server.venue = VenueHealth(now, [ProjectorHealth("west", power)], None, None, ())
        monitor = Monitor(server, watcher, HoursTracker(file), engine.log)
        monitor.follow(engine)
        monitor.after_tick()
        status = play(engine, 8)
        limits.append(status["player_limit"])
        return [one["x"] for one in status["circles"]]

    file, published, limits = tmp_path / "site.toml", {}, []
    link = ProjectorPower(address="127.0.0.1", name="west", projector=1)
    file.write_text(site_text(changed(site_with((WEST, EAST)), pjlink=(link,))))
    watcher = SiteWatcher(file, SystemdService(lambda: False))
    server = SimpleNamespace(publish=published.__setitem__, panel=None)
    with opened(tmp_path, changes={"projectors": (WEST, EAST)}) as engine:
        everyone = players(False)
        assert min(everyone) < 2.5
        assert players(True) == [x for x in everyone if x > 2.5] != []
        labels = [fault.label for fault in published["faults"]]
        assert ("projector-dark (projector-1)" in labels) == (told_by == "pjlink")
        assert published["dark"] == [0] * (told_by == "pjlink")
        assert sorted(players(False)) == sorted(everyone)
        assert limits[0] == limits[2] > 1.4 * limits[1]


def test_a_site_names_all_connectors_or_none():
    with pytest.raises(UserError, match=r"projectors\[2\].connector is missing"):
        parse_site(site_text(site_with((WEST, changed(EAST, connector=None)))), "site.toml")
    link = ProjectorPower(address="127.0.0.1", projector=3)
    with pytest.raises(UserError, match="no such"):
        parse_site(site_text(changed(site_with((WEST, EAST)), pjlink=(link,))), "site.toml")
