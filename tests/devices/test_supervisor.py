"""The driver and Debian's libfreenect, over a double of libusb."""

import logging
import os
import signal
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from appliance.devices.driver import CameraId
from appliance.devices.mailbox import PassiveReader, SharedFrames
from appliance.devices.supervisor import Cameras, wait_for_serials
from appliance.model.sensors import KINECT_V1
from tests.support.doubles.processes import (
    TAGFLOOR,
    is_alive,
    running_engine,
    started,
    stop,
    wait_for,
)
from tests.support.doubles.usb import SERIALS, SITE, Bus, camera_of, floor_codes, millimetres


class Watcher:
    """Takes frames as the engine does, and checks that each is whole and from the right camera."""

    def __init__(self, stack, sensors):
        self._frames = stack.enter_context(closing(SharedFrames([KINECT_V1.shape] * len(sensors))))
        self.kinects = stack.enter_context(closing(Cameras(sensors, self._frames.mailboxes)))
        self._cameras = [SITE.sensors.index(one) if one.serial else 0 for one in sensors]
        self.pictures = {}

    def reader(self, sensor):
        return PassiveReader(self._frames.mailboxes[sensor].readable_memory, KINECT_V1.shape)

    def until(self, condition):
        def look():
            for sensor, _, depth in self._frames.frames_until(time.monotonic() + 0.02):
                assert camera_of(depth) == self._cameras[sensor]
                self.pictures[sensor] = depth.copy()
            health = list(self.kinects.health().values())
            return condition(health) and health

        return wait_for(look)

    def until_causes(self, *causes):
        """None stands for streaming."""
        wanted = [("dead" if cause else "streaming", cause) for cause in causes]
        return self.until(lambda health: [(one.state, one.cause) for one in health] == wanted)

    def until_all_deliver(self):
        before = self.until_causes(*[None] * len(self._cameras))
        return self.until(
            lambda health: all(a.used > b.used + 5 for a, b in zip(health, before, strict=True))
        )


@pytest.fixture
def bus(tmp_path, monkeypatch):
    bus = Bus(tmp_path / "usb")
    for name, value in bus.variables.items():
        monkeypatch.setenv(name, value)
    return bus


@pytest.fixture
def watch(bus, monkeypatch):
    monkeypatch.setattr("appliance.devices.supervisor._PAUSES", (0.1, 0.8))  # to save waiting
    with ExitStack() as stack:
        yield lambda sensors=SITE.sensors: Watcher(stack, sensors)


def test_each_camera_is_read_with_its_own_table_and_switched_off_at_the_end(bus, watch):
    bus.reorder([2, 0, 3, 1])
    bus.cameras["shift"][1] = 201
    watcher = watch()
    health = watcher.until_all_deliver()
    for camera, depth in watcher.pictures.items():
        shift = bus.cameras["shift"][camera]
        tables = [millimetres(floor_codes(camera, picture), shift) for picture in range(3)]
        assert min(np.abs(depth - table).max() for table in tables) <= 1
    assert [one.invalid_share for one in health] == [0.1] * 4
    assert watcher.reader(0).intrinsics == (575.82, (314.5, 235.5))
    watcher.kinects.close()
    assert not bus.cameras["streaming"].any()


@pytest.mark.parametrize(
    "faults",
    [
        {"unplugged": "absent", "hang": "hung", "refused": "refused"},
        {"frozen": "frozen", "empty": "empty", "torn": "damaged"},
        {"crash": "crashed", "silent": "no_frames"},
    ],
    ids="-".join,
)
def test_faults_are_named_leave_the_others_alone_and_pass(bus, watch, faults):
    watcher = watch()
    sound = watcher.until_all_deliver()
    for camera, fault in enumerate(faults):
        bus.set(camera, fault)
    dead = watcher.until_causes(*faults.values(), *[None] * (4 - len(faults)))
    bus.reorder([3, 1, 0, 2])
    for camera in range(len(faults)):
        bus.set(camera, "none")
    health = watcher.until_all_deliver()
    for camera in range(len(faults)):
        assert health[camera].restarts > 0
        assert sound[camera].since < dead[camera].since < health[camera].since
    assert (health[3].restarts, health[3].since) == (sound[3].restarts, sound[3].since)
    assert dead[3].used > sound[3].used


def test_an_unreadable_camera_neither_stops_the_others_nor_shifts_them(bus, watch):
    # The library's own search would give camera 2 for camera 3's serial.
    bus.set(1, "unreadable")
    watcher = watch()
    assert watcher.until_causes(None, "unreadable", None, None)[1].received == 0
    bus.set(1, "none")
    health = watcher.until_all_deliver()
    assert [one.restarts > 0 for one in health] == [False, True, False, False]


def test_a_camera_is_given_up_when_the_order_changes_during_the_open(bus, watch):
    bus.set(0, "shuffling")
    (health,) = watch(SITE.sensors[:1]).until_causes("open_failed")
    assert bus.holder(3)
    assert health.received == 0


def test_cameras_that_fail_to_open_are_picked_up_later(bus, watch):
    for camera, fault in enumerate(["stalling", "nameless", "hang"]):
        bus.set(camera, fault)
    watcher = watch()
    health = watcher.until_causes("open_failed", "unreadable", "hung", None)
    assert health[0].detail and "audio" not in health[0].detail
    for camera in range(3):
        bus.set(camera, "none")
    watcher.until_all_deliver()


def test_a_sensor_without_a_serial_takes_the_only_camera_and_never_one_of_several(bus, watch):
    watcher = watch([SITE.sensors[0].model_copy(update={"serial": None})])
    (health,) = watcher.until_causes("ambiguous")
    assert all(serial in health.detail for serial in SERIALS)
    for camera in (1, 2, 3):
        bus.set(camera, "unplugged")
    watcher.until_all_deliver()


def test_a_few_missing_packets_blank_their_rows_and_signals_do_no_harm(bus, watch):
    for camera, fault in enumerate(["lossy", "gaps", "signals"]):
        bus.set(camera, fault)
    watcher = watch(SITE.sensors[:3])
    health = watcher.until(lambda all: min(one.used for one in all) > 30)
    assert [one.restarts for one in health] == [0, 0, 0]
    assert not watcher.pictures[0][199:204].any()


@pytest.mark.parametrize("faults", [["deaf"], ["deaf", "deaf", "nameless"]], ids="-".join)
def test_cameras_that_do_not_answer_keep_no_other_from_starting(bus, watch, faults):
    for camera, fault in enumerate(faults):
        bus.set(camera, fault)
    health = watch().until_causes(*["unreadable"] * len(faults), *[None] * (4 - len(faults)))
    assert health[3].restarts == 0


def test_a_busy_camera_is_not_blamed_on_its_audio_device(bus, watch):
    watch(SITE.sensors[:1]).until_all_deliver()
    (health,) = watch(SITE.sensors[:1]).until_causes("open_failed")
    assert "claim" in health.detail


def test_a_serial_that_is_blank_for_a_while_is_waited_for():
    a, blank, b = (CameraId("kinect-v1", serial) for serial in ("A", None, "B"))
    assert wait_for_serials(iter([[a, blank], [a, blank], [a, b]]).__next__) == [a, b]


def test_retries_back_off_and_are_logged_once(bus, watch, caplog):
    caplog.set_level(logging.INFO)
    bus.set(0, "unplugged")
    began = time.monotonic()
    watch(SITE.sensors[:1]).until(lambda health: health[0].restarts == 5)
    assert time.monotonic() - began >= 0.1 + 0.2 + 0.4 + 0.8 + 0.8
    assert len(caplog.messages) == 1
    assert "sensor-absent (south-west)" in caplog.text


def test_retries_leave_no_descriptor_open(bus, watch):
    bus.set(0, "unplugged")
    watcher = watch(SITE.sensors[:1])
    fewest = {}

    def count(health):
        restarts, now = health[0].restarts, len(list(Path("/proc/self/fd").iterdir()))
        fewest[restarts] = min(now, fewest.get(restarts, now))
        return restarts == 4

    watcher.until(count)
    assert min(count for restarts, count in fewest.items() if restarts > 1) <= fewest[0]


def test_a_loose_cable_does_not_flood_the_log(bus, watch, caplog):
    caplog.set_level(logging.INFO)
    watcher = watch(SITE.sensors[:1])
    for _ in range(4):
        watcher.until_causes(None)
        bus.set(0, "unplugged")
        watcher.until(lambda health: health[0].state == "dead")
        bus.set(0, "none")
    assert len(caplog.messages) == 6


def test_the_engine_plays_on_with_a_dead_sensor_and_reports_it(bus, tmp_path):
    with running_engine(bus, tmp_path) as engine:
        for camera in range(4):
            loaded = Path(f"/proc/{bus.holder(camera)}/maps").read_text()
            assert "libfreenect.so" in loaded
            assert not any(
                f"/{heavy}/" in loaded for heavy in ("numba", "llvmlite", "cv2", "scipy")
            )
        bus.set(2, "unplugged")
        assert any("sensor-absent (north-west)" in line for line in engine.stderr)
        figures, _ = stop(engine)
    dead = figures["sensors"].pop("north-west")
    assert (dead["state"], dead["cause"]) == ("dead", "absent")
    for sensor in figures["sensors"].values():
        assert sensor["received"] >= sensor["used"] > 0
        assert sensor["restarts"] == 0
    assert figures["frames"] == dead["used"] + sum(s["used"] for s in figures["sensors"].values())


def test_capture_processes_die_with_the_engine_even_when_hung(bus, tmp_path):
    with running_engine(bus, tmp_path) as engine:
        captures = [bus.holder(camera) for camera in range(4)]
        assert all(map(is_alive, captures))
        bus.set(0, "hang")
        os.kill(captures[1], signal.SIGSTOP)
        engine.kill()
        wait_for(lambda: not any(map(is_alive, captures)))


def test_several_sensors_need_serials(bus, tmp_path):
    site = tmp_path / "site.toml"
    site.write_text(bus.site_file.read_text().replace(f'serial = "{SERIALS[1]}"', ""))
    options = ["--site", site, "--socket", tmp_path / "engine.sock", "--logs", tmp_path]
    with started([TAGFLOOR, "run", *options]) as engine:
        _, message = engine.communicate(timeout=60)
    assert engine.returncode == 2
    assert "no serial for south-east" in message and "tagfloor setup" in message
