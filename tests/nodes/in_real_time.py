"""`make test-devices`: a box and two nodes on loopback, through the mishaps of their life."""

import json
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from appliance.nodes.enrolment import revoke
from appliance.site.schema import PlayField, Sensor, Site
from appliance.storage.recordings.reader import Recording
from appliance.storage.site.calibration_file import load_calibrated
from appliance.storage.site.site_file import site_text
from tests.support.doubles.nodes import Computers, listening_ports
from tests.support.doubles.processes import codes, status_when, tagfloor, wait_for
from tests.support.doubles.realsense import OPTICS

SITE = Site(
    field=PlayField(size=(7, 6)),
    sensors=tuple(
        Sensor(name=name, model="realsense-d455", node=node, serial=name, position=(3.5, y, 5.3))
        for name, node, y in (("a", "south", 1.6), ("b", "north", 4.4))
    ),
)
FLOORS = np.random.default_rng(0).integers(5298, 5303, (8, 480, 848))


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    with Computers(tmp_path_factory.mktemp("hall"), SITE) as hall:
        for sensor in SITE.sensors:
            hall.usb[sensor.node].plug(sensor.serial, FLOORS, rates=[30])
        hall.start_all()
        hall.until()
        yield hall


def doctor(hall):
    output, _ = tagfloor("doctor", *hall.places, "--json", status=None)
    return json.loads(output)["checks"]["nodes"]


def test_frames_arrive_on_the_boxs_clock_and_only_the_relay_has_a_network(hall):
    status = status_when(hall.socket, lambda one: one["sensors"]["a"]["used"] > 30)
    assert max(hall.clock_errors(status)) < 0.02
    assert 0 < status["arrival_to_track"]["median_ms"] < 100
    assert "node south: " in tagfloor("status", "--socket", hall.socket, status=None)[0]
    assert doctor(hall)["faults"] == []
    assert [name for name, one in hall.processes.items() if listening_ports(one.pid)] == ["relay"]
    assert "zenoh" not in Path(f"/proc/{hall.processes['engine'].pid}/maps").read_text()


def test_a_recording_has_whole_frames_and_the_cameras_own_optics(hall):
    tagfloor("record", hall.folder / "out", "--seconds", 1, "--socket", hall.socket)
    recording = Recording(hall.folder / "out")
    frames = list(recording.frames(pytest.fail))
    assert {frame.sensor for frame in frames} == {0, 1}
    assert all((frame.depth == FLOORS).all(axis=(1, 2)).any() for frame in frames)
    assert {(*one.focal, *one.centre) for one in recording.site.sensors} == {OPTICS}
    tagfloor("snapshot", hall.folder / "now.png", "--socket", hall.socket)


def test_a_dead_camera_is_told_from_a_dead_node(hall):
    hall.usb["south"].set("a", fault="unplugged")
    hall.stop("north")
    hall.until(a="absent", b="node_down")
    assert codes(doctor(hall)) == {"sensor-absent", "node-down"}
    hall.usb["south"].set("a", fault=None)
    hall.start("north")
    hall.until()


def test_a_frozen_node_leaves_the_other_alone(hall):
    before = hall.until()["sensors"]["a"]
    hall.processes["north"].send_signal(signal.SIGSTOP)
    hall.until(b="node_down")
    hall.processes["north"].send_signal(signal.SIGCONT)
    after = hall.until()["sensors"]["a"]
    assert after["used"] > before["used"] + 10
    assert after["since"] == before["since"]


def test_the_relay_comes_back(hall):
    hall.stop("relay")
    hall.until(a="relay_down", b="relay_down")
    assert codes(doctor(hall)) == {"relay-down"}
    hall.start("relay")
    hall.until()


def test_a_revoked_ticket_stays_dead_when_the_name_is_enrolled_again(hall):
    revoke(hall.registry, "north")
    received = hall.until(b="node_unknown")["sensors"]["b"]["received"]
    hall.enrol("north")
    assert hall.until(b="node_refused")["sensors"]["b"]["received"] == received
    assert codes(doctor(hall)) == {"node-refused"}
    wait_for(lambda: "refuses this node's ticket" in (hall.folder / "north.log").read_text())
    hall.stop("north")
    hall.start("north")
    hall.until()


def test_remote_cameras_are_named_and_calibrated_without_an_engine(hall):
    hall.stop("engine")
    sensors = tuple(one.model_copy(update={"serial": None}) for one in SITE.sensors)
    (hall.folder / "site.toml").write_text(site_text(SITE.model_copy(update={"sensors": sensors})))
    for step in ("names", "background"):
        tagfloor("calibrate", step, *hall.places)
    site = load_calibrated(hall.folder / "site.toml")
    assert [(one.serial, one.focal) for one in site.sensors] == [(one, OPTICS[:2]) for one in "ab"]
    assert site.steps_left() == ["sensors", "projector"]
    hall.start("engine")
    hall.until()


def test_a_bumped_camera_is_noticed_in_thinned_frames(hall):
    time.sleep(2)
    assert "sensor-moved" not in codes(hall.until())
    leaning = FLOORS / (1 + np.tan(np.radians(4)) * (np.arange(848) - 424) / 430)
    hall.usb["south"].set("a", fault="unplugged")
    hall.until(a="absent")
    hall.usb["south"].plug("a", leaning, rates=[30])
    status = status_when(hall.socket, lambda one: "sensor-moved" in codes(one))
    assert [one["sensor"] for one in status["faults"] if one["code"] == "sensor-moved"] == ["a"]


def test_outside_opening_hours_the_nodes_stop_their_cameras(hall):
    def captures():
        children = hall.children_of("south")
        return [one for one in children if "pyrealsense2" in (one / "maps").read_text()]

    assert captures()
    tagfloor("hours", "close", "--for", "1h", *hall.places)
    wait_for(lambda: not captures(), 60)
    tagfloor("hours", "auto", *hall.places)
    hall.until()
    assert not any("Traceback" in log.read_text() for log in hall.folder.glob("*.log"))


def test_the_demo_plays_through_nodes(tmp_path):
    output, _ = tagfloor("demo", "--nodes", 2, "--seconds", 3, "--out", tmp_path, "--json")
    figures = json.loads(output)
    links = [one["link"]["node"] for one in figures["sensors"].values() if one["used"]]
    assert links == ["node-1", "node-1", "node-2", "node-2"]
    assert figures["players"] >= 2
    assert (tmp_path / "demo.mp4").stat().st_size > 10_000
