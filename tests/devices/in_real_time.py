"""`make test-devices`: the commands and the engine on the RealSense SDK, beside a Kinect."""

import json

import pytest

from appliance.storage.recordings.reader import Recording
from appliance.storage.site.calibration_file import load_calibrated
from tests.devices.test_realsense import sensor, site_file
from tests.support.doubles.processes import TAGFLOOR, started, status_when, tagfloor
from tests.support.doubles.realsense import OPTICS, RealSenses, floors
from tests.support.doubles.usb import SERIALS, Bus

pytest.importorskip("pyrealsense2", reason="its makers build no wheel for this processor")


@pytest.fixture
def usb(tmp_path):
    return RealSenses(tmp_path / "realsense")


def test_a_mixed_site_is_named_and_played(usb, tmp_path):
    bus, home, socket = Bus(tmp_path / "usb"), tmp_path / "home", tmp_path / "engine.sock"
    for camera in (1, 2, 3):
        bus.set(camera, "unplugged")
    usb.plug("111", floors(5300))
    usb.plug("222", floors(3500, 30), product="0B07")
    usb.play_back("222")
    home.mkdir()
    environment = {**usb.environment, **bus.variables, "HOME": str(home)}
    sensors = sensor("old", model="kinect-v1"), sensor("a"), sensor("b", model="realsense-d435")
    places = ["--site", site_file(tmp_path, *sensors), "--socket", socket]
    tagfloor("calibrate", "names", *places, environment=environment)
    named = load_calibrated(tmp_path / "site.toml").sensors
    assert [one.serial for one in named] == [SERIALS[0], "111", "222"]

    def until(name, cause):
        def is_so(status):
            one = status.get("sensors", {}).get(name, {})
            return one.get("cause") == cause and (cause or one.get("used"))

        return status_when(socket, is_so, 300)

    with started([TAGFLOOR, "run", *places, "--logs", tmp_path / "games"], environment):
        until("b", None)
        until("b", "no_frames")  # the file has ended
        usb.set("222", fault="unplugged")
        until("b", "absent")
        usb.set("111", fault="stalled")
        assert "Kinect" not in json.dumps(until("a", "no_frames")["faults"])
        usb.set("111", fault=None)
        assert until("a", None)["source"] == "camera"
        assert until("old", None)["sensors"]["old"]["restarts"] == 0
    assert not list(home.iterdir())  # of the SDK's usage statistics


def test_a_recording_without_a_site_has_the_model_and_optics(usb, tmp_path):
    usb.plug("111", floors(4200))
    out, options = tmp_path / "out", ["--seconds", 0.3, "--socket", tmp_path / "none"]
    tagfloor("record", out, *options, environment=usb.environment)
    (one,) = Recording(out).site.sensors
    assert (one.name, one.model, one.serial) == ("realsense-1", "realsense-d455", "111")
    assert (*one.focal, *one.centre, one.position[2]) == (*OPTICS, 4.2)
    assert json.loads((out / "recording.json").read_text())["source"] == "camera"
