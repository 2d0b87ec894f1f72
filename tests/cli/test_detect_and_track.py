import json
import shutil

import cv2
import numpy as np
import pytest

from appliance.site.schema import PlayField, Sensor, Site
from tests.support.real import table, tagfloor
from tests.support.scenes import Scripted, Stage, record

SITE = Site(
    field=PlayField(size=(7, 3)),
    sensors=(
        Sensor(name="west", position=(1.8, 1.5, 5.3)),
        Sensor(name="east", position=(5.2, 1.5, 5.3)),
    ),
)


def cross(t, people):
    people["position"] = [[2.2 + 2 * t, 1.0], [1.2 + min(t, 0.2), 2.0]]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return record(Stage(Scripted([1.7, 1.3], cross), 0, SITE, 1.2), tmp_path_factory.mktemp("all"))


@pytest.fixture
def recording(original, tmp_path):
    return shutil.copytree(original, tmp_path / "recording")


def test_track_follows_a_runner_and_a_stander_at_the_recordings_own_times(recording, tmp_path):
    result = tagfloor("track", recording, "--out", tmp_path / "out.csv", "--json")
    figures, rows = json.loads(result.stdout), table((tmp_path / "out.csv").read_text())
    assert (figures["tracks"], figures["skipped"]) == (2, 0)
    assert figures["perception_ms"] > 0
    times = {float(path.stem) for path in recording.glob("*/*.png")}
    assert {t for t in times if t > 0.25} <= {float(row["t"]) for row in rows} <= times
    for row in rows:
        t = float(row["t"])
        truth = (2.2 + 2 * t, 1) if float(row["y"]) < 1.5 else (1.2 + min(t, 0.2), 2)
        assert (float(row["x"]), float(row["y"])) == pytest.approx(truth, abs=0.08)


def test_detect_gives_room_coordinates_with_a_site_and_fits_the_floor_without(recording):
    image = min((recording / "west").iterdir())
    posed = table(tagfloor("detect", image, "--site", recording / "site.toml").stdout)
    fitted = json.loads(tagfloor("detect", image, "--json").stdout)
    assert list(posed[0]) == ["file", "u", "v", "x", "y", "height"]
    for heads, (x, y) in ((posed, (0, 0)), (fitted, (1.8, 1.5))):
        found = sorted(
            [float(one["x"]) + x, float(one["y"]) + y, float(one["height"])] for one in heads
        )
        assert np.array(found) == pytest.approx(np.array([[1.2, 2, 1.3], [2.2, 1, 1.7]]), abs=0.12)


def test_detect_sees_nobody_above_a_mask(recording):
    with (recording / "site.toml").open("a") as site:
        site.write("[[masks]]\ncorners = [[1.7, 2.5], [0.7, 1.5]]\n")
    image = min((recording / "west").iterdir())
    (head,) = table(tagfloor("detect", image, "--site", recording / "site.toml").stdout)
    assert float(head["x"]) == pytest.approx(2.2, abs=0.12)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


SPOILT = {
    "truncated": lambda data: data[: len(data) // 2],
    "damaged": lambda data: data[:200] + bytes(500) + data[700:],
    "empty": lambda _: b"",
    "not a PNG": lambda _: b"hello",
    "8-bit": lambda _: png(np.ones((480, 640), np.uint8)),
    "colour": lambda _: png(np.ones((480, 640, 3), np.uint16)),
    "60000 x 480": lambda data: data[:16] + (60000).to_bytes(4) + data[20:],
}


@pytest.mark.parametrize("cause", SPOILT)
def test_a_bad_image_is_refused_by_detect_and_skipped_by_track(recording, tmp_path, cause):
    image = min((recording / "west").iterdir())
    image.write_bytes(SPOILT[cause](image.read_bytes()))
    refusal = tagfloor("detect", image)
    assert (refusal.exit_code, refusal.stdout) == (2, "")
    assert cause in refusal.stderr.partition(image.name)[2]
    result = tagfloor("track", recording, "--out", tmp_path / "out.csv", "--json")
    assert [json.loads(result.stdout)[key] for key in ("tracks", "skipped")] == [2, 1]
    assert result.stderr.count(image.name) == 1


def test_a_failed_track_leaves_the_earlier_file(recording, tmp_path):
    (tmp_path / "out.csv").write_text("t,id,x,y,vx,vy,measured\n0,1,2,3,0,0,1\n")
    (recording / "gyroscopes.csv").write_text("t,sensor,heading_radians\n0.5,1,0\nnonsense\n")
    result = tagfloor("track", recording, "--out", tmp_path / "out.csv")
    assert (result.exit_code, "line 3" in result.stderr) == (2, True)
    assert (tmp_path / "out.csv").read_text() == "t,id,x,y,vx,vy,measured\n0,1,2,3,0,0,1\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "recording"]


@pytest.mark.parametrize("name", ["site.toml", "west/9.png"])
def test_track_does_not_write_over_its_own_input(recording, name):
    before = {path: path.read_bytes() for path in recording.rglob("*.*")}
    assert tagfloor("track", recording, "--out", recording / name).exit_code == 2
    assert {path: path.read_bytes() for path in recording.rglob("*.*")} == before


@pytest.mark.parametrize(("scale", "reading"), [(4, "21"), (2, "10."), (0.1, "0.5")])
def test_depths_in_other_units_are_refused(recording, tmp_path, scale, reading):
    for image in (recording / "east").iterdir():
        image.write_bytes(png((cv2.imread(image, cv2.IMREAD_ANYDEPTH) * scale).astype(np.uint16)))
    for command in (
        ("track", recording, "--out", tmp_path / "out.csv"),
        ("detect", image, "--site", recording / "site.toml"),
        ("calibrate", "sensors", "--from", recording),
    ):
        result = tagfloor(*command)
        assert result.exit_code == 2 and f"the floor reads {reading}" in result.stderr
    assert tagfloor("detect", image).exit_code == 2


def test_a_recording_with_one_sensor_too_slow_to_follow_anyone_is_refused(recording, tmp_path):
    for number, image in enumerate(sorted((recording / "east").iterdir())):
        if number % 15:
            image.unlink()
    result = tagfloor("track", recording, "--out", tmp_path / "out.csv")
    assert (result.exit_code, "nobody can be followed" in result.stderr) == (2, True)


def test_the_ceiling_that_a_glossy_floor_mirrors_is_not_taken_for_the_floor(recording):
    image = min((recording / "west").iterdir())
    depth = cv2.imread(image, cv2.IMREAD_ANYDEPTH)
    depth[:, 420:][depth[:, 420:] > 5000] = 9500
    image.write_bytes(png(depth))
    heights = sorted(
        head["height"] for head in json.loads(tagfloor("detect", image, "--json").stdout)
    )
    assert heights == pytest.approx([1.3, 1.7], abs=0.12)
