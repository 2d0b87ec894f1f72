"""The driver and the makers' SDK, on the SDK's software device and on its playback."""

import json
from contextlib import ExitStack, closing

import pytest

from appliance.devices.mailbox import PassiveReader, SharedFrames
from appliance.devices.supervisor import Cameras
from appliance.site.schema import PlayField, Sensor, Site
from appliance.storage.site.calibration_file import load_calibrated
from appliance.storage.site.site_file import site_text
from tests.support.doubles.processes import wait_for
from tests.support.doubles.realsense import OPTICS, SDK, RealSenses, floors

pytest.importorskip("pyrealsense2", reason="its makers build no wheel for this processor")


def sensor(name, serial=None, model="realsense-d455"):
    return Sensor(name=name, model=model, serial=serial, position=(2, 2, 5.3))


def site_file(folder, *sensors):
    (folder / "site.toml").write_text(
        site_text(Site(field=PlayField(size=(4, 4)), sensors=sensors))
    )
    return folder / "site.toml"


@pytest.fixture
def usb(tmp_path):
    return RealSenses(tmp_path / "realsense")


@pytest.fixture
def watch(usb, monkeypatch):
    monkeypatch.setenv("REALSENSE_DOUBLE", str(usb.folder))
    monkeypatch.syspath_prepend(SDK)  # which a capture process inherits

    def watch(*sensors):
        frames = stack.enter_context(closing(SharedFrames([(480, 848)] * len(sensors))))
        cameras = stack.enter_context(closing(Cameras(sensors, frames.mailboxes)))

        def until(*causes):
            wanted = [("dead" if cause else "streaming", cause) for cause in causes]
            wait_for(lambda: [(h.state, h.cause) for h in cameras.health().values()] == wanted)
            return list(cameras.health().values())

        return until, [PassiveReader(one.readable_memory, one.shape) for one in frames.mailboxes]

    with ExitStack() as stack:
        yield watch


def depth_of(reader):
    return int(wait_for(lambda: list(reader.take()))[-1][1].max())


def test_each_camera_gives_its_own_optics_scale_and_rate_and_faults_pass(usb, watch):
    usb.plug("111", floors(5300))
    usb.plug("222", floors(30_000), unit=0.0001, product="0B07", rates=[30])
    usb.plug("333", floors(4000), fault="narrow")
    until, readers = watch(
        sensor("a", "111"), sensor("b", "222", "realsense-d435"), sensor("c", "333")
    )
    until(None, None, None)
    assert [depth_of(one) for one in readers] == pytest.approx([5301, 3000, 4001], abs=1)
    assert readers[0].intrinsics == (OPTICS[:2], OPTICS[2:])
    assert [one.period for one in readers] == [1 / 60, 1 / 30, 1 / 60]

    usb.set("111", fault="frozen")
    usb.set("222", fault="unplugged")
    until("frozen", "absent", None)
    usb.set("111", fault=None)
    usb.set("222", fault=None)
    wait_for(lambda: readers[2].period == 1 / 30)
    assert [one.restarts > 0 for one in until(None, None, None)] == [True, True, False]


def test_the_wrong_camera_or_link_is_named_and_never_read(usb, watch):
    usb.plug("111", floors(5300), usb="2.1")
    usb.plug("222", floors(5300), product="0B3A")
    usb.plug("333", floors(5300), product="0AD3")  # a D415
    until, _ = watch(sensor("a", "111"), sensor("b", "222"), sensor("c", "333"), sensor("d"))
    health = until("usb2", "wrong_model", "absent", "ambiguous")
    details = ["USB 2.1", "222 is a realsense-d435", "found 111, 222", "found 111, 222"]
    assert [(one.detail, one.received) for one in health] == [(one, 0) for one in details]


def test_a_calibration_of_another_model_is_set_aside(tmp_path):
    known = {"serial": "A1", "focal": 575.8, "background": f"{'0' * 16}.png", "is_levelled": True}
    (tmp_path / "calibration.json").write_text(json.dumps({"format": 2, "sensors": {"a": known}}))
    kept = load_calibrated(site_file(tmp_path, sensor("a", model="kinect-v1")))
    assert (kept.sensors[0].serial, kept.steps_left()) == ("A1", ["projector"])
    site = load_calibrated(site_file(tmp_path, sensor("a")))
    assert (site.sensors[0].serial, site.sensors[0].focal) == (None, None)
    assert "background" in site.steps_left()
