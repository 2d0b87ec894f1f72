import json
import shutil
import signal
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from appliance.devices.mailbox import Mailbox, PassiveReader, Sender
from appliance.model.errors import UserError
from appliance.model.headings import HeadingSample
from appliance.replay.recorder import Recorder
from appliance.site.calibration import Calibration, calibrated
from appliance.storage.recordings import writer as recording_writer
from appliance.storage.recordings.gyro_file import read_samples
from appliance.storage.recordings.reader import Recording
from appliance.storage.recordings.writer import RESERVE_BYTES
from tests.support.doubles.dumps import write_dump
from tests.support.doubles.processes import (
    TAGFLOOR,
    running_engine,
    started,
    status_when,
    stop,
    wait_for,
)
from tests.support.doubles.usb import SERIALS, SITE, Bus, camera_of, floor_codes, millimetres
from tests.support.installer import changed
from tests.support.scenes import DATA


@pytest.fixture
def bus(tmp_path):
    return Bus(tmp_path / "usb")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def command(out, *options):
    return [TAGFLOOR, "record", out, "--socket", out.with_name("engine.sock"), "--json", *options]


def finish(command, environment=None, status=0):
    with started(command, environment) as process:
        figures, messages = process.communicate(timeout=120)
    assert process.returncode == status, messages
    assert "Traceback" not in messages
    return json.loads(figures or "null"), messages


def cameras_in(folder):
    """For each sensor, the camera of each of its frames."""
    recording = Recording(folder)
    cameras = [[] for _ in recording.shapes]
    for frame in recording.frames(pytest.fail):
        cameras[frame.sensor].append(camera_of(frame.depth))
    return cameras


@pytest.mark.parametrize("source", ["made up", "real"])
def test_fakenect_is_recorded_in_the_right_millimetres(source, tmp_path, out):
    dump = tmp_path / "dump"
    if source == "made up":
        write_dump(dump, [floor_codes(0, picture) for picture in range(6)])
    elif DATA:
        dump = DATA / "fakenect"
    else:
        pytest.skip("TAGFLOOR_DATA does not name the real data")
    figures, messages = finish(["fakenect", dump, *command(out, "--seconds", 2)])
    frames = [frame.depth for frame in Recording(out).frames(pytest.fail)]
    wanted = [millimetres(np.fromfile(file, "<u2", offset=17)) for file in dump.glob("d-*")]
    assert len(wanted) == 6
    assert {one.tobytes() for one in frames} == {one.astype(np.uint16).tobytes() for one in wanted}
    assert figures["frames"] == len(frames)
    assert figures["frames"] + figures["lost"] == 59
    assert "guess" in (out / "site.toml").read_text()
    assert "guess" in messages
    assert json.loads((out / "recording.json").read_text())["format"] == 2


def test_without_a_site_every_kinect_is_recorded_until_ctrl_c(bus, out):
    bus.reorder([1, 3, 0, 2])
    with started(command(out), bus.environment) as recorder:
        wait_for(lambda: len({file.parent for file in out.glob("*/*.png")}) == 4)
        recorder.send_signal(signal.SIGINT)
        figures = json.loads(recorder.communicate(timeout=60)[0])
    counts = [sensor["frames"] for sensor in figures["sensors"].values()]
    assert cameras_in(out) == [[camera] * count for camera, count in enumerate(counts)]
    sensors = Recording(out).site.sensors
    assert [sensor.serial for sensor in sensors] == SERIALS
    assert sensors[3].position[2] == pytest.approx(millimetres(963) / 1000, abs=0.05)


def test_recording_beside_the_engine_disturbs_no_camera_and_ends_with_it(bus, out, tmp_path):
    with running_engine(bus, tmp_path) as engine, started(command(out)) as recorder:
        wait_for(lambda: len(list(out.glob("*/*.png"))) > 40)
        figures, _ = stop(engine)
        _, messages = recorder.communicate(timeout=60)
    assert recorder.returncode == 0
    assert "the engine stopped" in messages
    assert [sensor["restarts"] for sensor in figures["sensors"].values()] == [0] * 4
    assert [set(cameras) for cameras in cameras_in(out)] == [{0}, {1}, {2}, {3}]
    optics = {"focal": 575.82, "centre": (314.5, 235.5)}
    assert Recording(out).site.sensors == tuple(changed(one, **optics) for one in SITE.sensors)


def test_a_slower_recording_that_the_engine_plays_is_not_counted_as_lost(out, tmp_path):
    socket, slow = tmp_path / "engine.sock", Path(__file__).parents[1] / "stored/recording-1"
    play = ["run", "--recording", slow, "--loop", "--socket", socket, "--logs", tmp_path / "games"]
    with started([TAGFLOOR, *play]):
        status_when(socket, lambda now: now.get("frames"), 300)
        figures, _ = finish(command(out, "--seconds", 2))
    assert 0 < figures["frames"] + figures["lost"] < 40  # a Kinect gives 59


def test_frames_that_pass_between_two_looks_are_counted():
    with closing(Mailbox((16, 16))) as mailbox:
        sender, reader = Sender(mailbox.address()), PassiveReader(mailbox.readable_memory, (16, 16))
        for t in range(5):
            sender.send(t, np.zeros((16, 16), np.uint16))
        assert ([t for t, _ in reader.take()], reader.missed) == ([2, 3, 4], 2)


def test_a_stalled_disk_holds_up_neither_frames_nor_headings(out, monkeypatch):
    disk = threading.Event()
    for name in ("_write_frame", "append_samples"):
        write = getattr(recording_writer, name)
        monkeypatch.setattr(
            recording_writer, name, lambda *what, write=write: disk.wait(60) and write(*what)
        )
    writer = recording_writer.RecordingWriter(out, SITE, "camera", 3)
    samples = [HeadingSample(0, t, 1.0) for t in range(100)]
    for sample in samples:
        writer.add_headings([sample])
        for sensor in range(4):
            writer.add(sensor, sample.t, np.ones((16, 16), np.uint16))
    disk.set()
    writer.finish(SITE)
    assert (len(Recording(out)), writer.dropped) == (360, [10] * 4)
    assert list(read_samples(out)) == samples


def test_an_earlier_recording_is_left_alone(bus, out):
    out.mkdir()
    (out / "site.toml").write_text("earlier")
    _, message = finish(command(out), bus.environment, status=2)
    assert "not empty" in message
    assert [(file.name, file.read_text()) for file in out.iterdir()] == [("site.toml", "earlier")]


def test_a_length_that_would_fill_the_disk_is_refused(bus, out):
    _, message = finish(command(out, "--seconds", 1e9), bus.environment, status=2)
    assert "has room for about" in message
    assert not out.exists()


def test_no_kinect_is_an_error(bus, out):
    for camera in range(4):
        bus.set(camera, "unplugged")
    _, message = finish(command(out), bus.environment, status=2)
    assert "no camera on USB" in message
    assert not out.exists()


@pytest.fixture
def record_here(bus, out, monkeypatch):
    for name, value in bus.variables.items():
        monkeypatch.setenv(name, value)
    site = calibrated(SITE.model_copy(update={"sensors": SITE.sensors[:2]}), Calibration())
    return lambda seconds: Recorder(out, seconds, lambda _: None).from_cameras(site, out / "none")


def test_recording_stops_before_the_disk_fills_and_keeps_what_it_has(out, record_here, monkeypatch):
    def disk_usage(_):
        return SimpleNamespace(free=RESERVE_BYTES + 10**7 * (5 - len(list(out.glob("*/*.png")))))

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    with pytest.raises(UserError, match="nearly full"):
        record_here(None)
    assert sum(map(len, cameras_in(out))) >= 5


def test_a_dead_sensor_is_left_out_and_its_frames_are_counted_as_lost(
    bus, out, record_here, monkeypatch
):
    monkeypatch.setattr("appliance.replay.recorder._WARM_UP_SECONDS", 3.0)
    bus.set(0, "unplugged")
    figures = record_here(0.5)
    assert figures["sensors"]["south-west"] == {"frames": 0, "lost": 14}
    assert cameras_in(out) == [[1] * figures["frames"]]


def test_nothing_is_left_behind_when_no_sensor_delivers(bus, out, record_here, monkeypatch):
    monkeypatch.setattr("appliance.replay.recorder._WARM_UP_SECONDS", 0.0)
    bus.set(0, "silent")
    bus.set(1, "unplugged")
    with pytest.raises(UserError, match="no sensor gave a frame"):
        record_here(1.0)
    assert not out.exists()


@pytest.mark.skipif(not DATA, reason="TAGFLOOR_DATA does not name the real data")
def test_a_recording_without_a_format_version_opens():
    assert not (DATA / "walker" / "recording.json").exists()
    assert len(list(Recording(DATA / "walker").frames(pytest.fail))) == 120
