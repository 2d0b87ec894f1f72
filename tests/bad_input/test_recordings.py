"""Depth images, dumps, gyroscope files, and the recordings that they make up."""

import json
import math
import shutil
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from appliance.devices.kinect.driver import TICKS_A_FRAME
from appliance.model.errors import UserError
from appliance.model.headings import MOST_SENSORS, HeadingSample
from appliance.perception.floor import find_floor
from appliance.perception.stills import heads_in
from appliance.replay.tracking import Replay, open_recording
from appliance.site.camera import Camera
from appliance.site.schema import Sensor
from appliance.storage.images.png import encode_depth, read_depth
from appliance.storage.recordings import reader
from appliance.storage.recordings.gyro_file import append_samples, read_samples
from appliance.storage.recordings.reader import FrameList
from native.kinect.disparity import FARTHEST_MM
from tests.support.bad_input.damage import damaged, refusal, spoilt_json
from tests.support.bad_input.installed import FRAMES, no_refusal, sparse, spoiling
from tests.support.doubles.dumps import write_dump
from tests.support.doubles.usb import floor_codes
from tests.support.stored import STORED

PNG = FRAMES[0].read_bytes()
HEADINGS = (STORED / "recording-1/gyroscopes.csv").read_bytes()
ABOUT = (STORED / "recording-1/recording.json").read_bytes()
INDEX = b"d-1.000000-5.pgm\nr-1.010000-6.ppm\na-1.020000-6.dump\nd-1.033000-7.pgm\n"
PGM = b"P5 640 480 65535\n" + floor_codes(0, 0).astype("<u2").tobytes()
PLANE = {"dcmos_emitter_distance": 7.5, "reference_distance": 120, "reference_pixel_size": 0.1042}
DEVICE = json.dumps({"reg_info": {"zero_plane_info": PLANE}, "const_shift": 200}).encode()
SENSOR = Sensor(name="overhead", position=(0, 0, 3.3))


def assert_is_tracked(folder):
    replay, times = Replay(open_recording(folder, None)), []
    for t, tracks in replay.instants(lambda _: None):
        times.append(t)
        assert np.isfinite(tracks).all()
    assert times == sorted(set(times))
    assert math.isfinite(replay.perception_ms())


@given(arrays(np.uint16, st.tuples(st.integers(16, 70), st.integers(16, 70))))
def test_any_picture_comes_back_whole_and_can_be_searched(depth):
    with spoiling() as folder, no_refusal():
        (folder / "1.png").write_bytes(encode_depth(depth))
        found = read_depth(folder / "1.png")
        floor = find_floor(found, SENSOR)
        camera = Camera.of(floor.sensor if floor else SENSOR, found.shape)
        assert np.isfinite(heads_in(found, camera, None) + heads_in(found, camera, found)).all()
        assert np.array_equal(found, depth)


@given(damaged(PNG))
def test_a_spoilt_image_is_refused_or_reads_the_same(data):
    with spoiling() as folder:
        (folder / "1.png").write_bytes(data)
        assert np.array_equal(read_depth(folder / "1.png"), read_depth(FRAMES[0]))


@given(
    st.tuples(st.just("INDEX.txt"), damaged(INDEX))
    | st.tuples(st.just("device.json"), spoilt_json(DEVICE))
    | st.tuples(st.just("d-1.000000-5.pgm"), damaged(PGM[:40]).map(lambda one: one + PGM[40:]))
)
def test_a_spoilt_dump_gives_depths_in_order_or_is_refused(spoilt):
    with spoiling() as folder:
        for name, data in (("INDEX.txt", INDEX), ("d-1.000000-5.pgm", PGM), spoilt):
            (folder / name).write_bytes(data)
        frames = FrameList(folder)
        assert (np.diff(frames.times) >= 0).all()
        assert all(frames.path(number).parent == folder for number in range(len(frames)))
        depth = read_depth(folder / "d-1.000000-5.pgm")
        assert depth.shape == (480, 640)
        assert depth.max() < FARTHEST_MM


@given(
    st.tuples(st.just("gyroscopes.csv"), damaged(HEADINGS))
    | st.tuples(st.just("recording.json"), spoilt_json(ABOUT))
    | st.tuples(st.just(f"overhead/{FRAMES[0].name}"), damaged(PNG))
    | st.tuples((st.floats() | st.floats(-1e5, 1e5)).map("overhead/{}.png".format), st.just(PNG))
)
def test_a_spoilt_recording_is_tracked_or_refused(spoilt):
    with spoiling("recording-1") as folder:
        (folder / spoilt[0]).write_bytes(spoilt[1])
        assert_is_tracked(folder)


@given(
    st.lists(
        st.builds(
            HeadingSample,
            st.integers(0, MOST_SENSORS - 1),
            st.integers(0, 10**9).map(lambda t: t / 10**4),
            st.integers(-31415, 31415).map(lambda heading: heading / 10**4),
        )
    )
)
def test_headings_come_back(samples):
    samples.sort(key=lambda one: one.t)
    with spoiling() as folder, no_refusal():
        append_samples(folder, samples[:2])
        append_samples(folder, samples[2:])
        assert list(read_samples(folder)) == samples


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Monday\n\n" + text.strip(),
        lambda text: "".join("{2},,{0},{1}\n".format(*row.split(",")) for row in text.split()),
        lambda text: text.replace(",", ";").replace(".", ",").upper(),
        lambda text: text.replace(",", "\t").replace("\n", "\t\n\t\t\n"),
        lambda text: "".join('"{}"\n'.format(row.replace(",", '", "')) for row in text.split()),
    ],
)
def test_headings_that_a_spreadsheet_saved_read_the_same(tmp_path, saved):
    (tmp_path / "gyroscopes.csv").write_bytes(saved(HEADINGS.decode()).encode())
    assert list(read_samples(tmp_path)) == list(read_samples(STORED / "recording-1"))


def test_a_blank_line_in_an_index_hides_no_frames(tmp_path):
    (tmp_path / "INDEX.txt").write_bytes(INDEX.replace(b"\n", b" \r\n\r\n"))
    assert FrameList(tmp_path).times.tolist() == [1, 1.033]


def test_the_wrap_of_a_kinects_stamp_changes_nothing(tmp_path):
    def frames(name, start):
        files = write_dump(tmp_path / name, [floor_codes(0, picture) for picture in range(4)])
        names = [
            f"{file.name.rpartition('-')[0]}-{(start + number * TICKS_A_FRAME) % 2**32}.pgm"
            for number, file in enumerate(files)
        ]
        for file, new in zip(files, names, strict=True):
            file.rename(file.with_name(new))
        (tmp_path / name / "INDEX.txt").write_text("\n".join(names))
        recording = open_recording(tmp_path / name, None)
        return [(t, int(depth[0, 0])) for _, t, depth in recording.frames(pytest.fail)]

    plain = frames("plain", 0)
    assert len(set(plain)) == 4
    assert frames("wrapped", 2**32 - TICKS_A_FRAME - 1) == plain


@pytest.fixture
def recording(tmp_path):
    return shutil.copytree(STORED / "recording-1", tmp_path / "recording")


def test_a_small_image_that_claims_to_be_huge_is_refused(tmp_path):
    header = b"IHDR" + (60000).to_bytes(4) * 2 + PNG[24:29]
    (tmp_path / "1.png").write_bytes(PNG[:12] + header + zlib.crc32(header).to_bytes(4) + PNG[33:])
    assert "60000 x 60000" in refusal("detect", tmp_path / "1.png")


def test_a_huge_image_is_refused(tmp_path):
    assert "over 40 MB" in refusal("detect", sparse(tmp_path / "1.png", 1 << 32, PNG))


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("overhead/INDEX.txt", INDEX, "over 256 MB"),
        ("recording.json", ABOUT, "over 1 MB"),
        ("gyroscopes.csv", HEADINGS + b"1" * 999, "line 22 is too long"),
    ],
    ids=["index", "about", "headings"],
)
def test_a_huge_part_of_a_recording_is_refused(recording, name, start, words):
    sparse(recording / name, 1 << 32, start)
    assert words in refusal("track", recording, "--out", recording / "out.csv")


def test_frames_a_year_apart_are_refused(recording):
    (recording / "overhead/31536000.png").write_bytes(PNG)
    with pytest.raises(UserError, match=r"31536000\.png.*7 days at most"):
        open_recording(recording, None)


@pytest.mark.parametrize(
    ("start", "step", "words"),
    [(0, 1, "are 1 s apart"), (0, 33, "are 33 s apart"), (1.7e12, 33, "Name frames in seconds")],
)
def test_frames_named_by_number_or_millisecond_are_refused(recording, start, step, words):
    for number, file in enumerate(sorted((recording / "overhead").iterdir())):
        file.rename(file.with_name(f"{start + step * number:.0f}.png"))
    with pytest.raises(UserError, match=words):
        open_recording(recording, None)


def test_too_many_frames_are_refused(recording, monkeypatch):
    monkeypatch.setattr(reader, "MOST_FRAMES", 11)
    with pytest.raises(UserError, match="over 11 frames"):
        open_recording(recording, None)
