import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.model.errors import UserError
from appliance.site.schema import REFERENCE_SITE, PlayField, Sensor, Site
from appliance.storage.images.png import read_depth
from appliance.storage.recordings.reader import Recording
from appliance.storage.site.site_file import site_text
from tests.support.doubles.dumps import START, codes_of, write_dump
from tests.support.doubles.usb import floor_codes, millimetres
from tests.support.scenes import tag_stage

SITE = Site(
    field=PlayField(size=(2.0, 1.5)), sensors=(Sensor(name="overhead", position=(1, 0.75, 4.5)),)
)


def tagfloor(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def files(tmp_path):
    return write_dump(tmp_path / "dump", [floor_codes(0, picture) for picture in range(3)])


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """A recording that holds a dump of one simulated player, and where the player ends up."""
    folder = tmp_path_factory.mktemp("walk")
    rounds = list(tag_stage(1, seed=3, seconds=1.0, site=SITE).rounds())
    write_dump(folder / "overhead", [codes_of(frames[0].depth) for frames, _ in rounds])
    (folder / "site.toml").write_text(site_text(SITE))
    return folder, rounds[-1][1][0]


def test_codes_become_millimetres_and_far_ones_no_reading(tmp_path):
    codes = np.resize(np.arange(2048), (480, 640))
    (file,) = write_dump(tmp_path / "dump", [codes])
    depth = read_depth(file).ravel()
    assert depth[[400, 750, 1000, 1027, 1050]].tolist() == [501, 1017, 3864, 5535, 8767]
    assert not depth[1056:2048].any()


def test_a_dumps_own_calibration_is_used(files):
    plane = {"dcmos_emitter_distance": 7.5, "reference_distance": 120}
    device = {"reg_info": {"zero_plane_info": {**plane, "reference_pixel_size": 0.1042}}}
    files[0].with_name("device.json").write_text(json.dumps({**device, "const_shift": 203}))
    assert (read_depth(files[0]) == millimetres(floor_codes(0, 0), shift=203)).all()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"", "truncated"),
        (lambda data: b"P5\n640 480\n255\n" + data, "not a depth frame"),
        (lambda data: data[:17] + b"\xff" + data[17:], "no 11-bit code"),
    ],
)
def test_a_damaged_frame_is_named_and_skipped(files, damage, words):
    files[1].write_bytes(damage(files[1].read_bytes()))
    messages = []
    assert len(list(Recording(files[1].parent, SITE).frames(messages.append))) == 2
    (message,) = messages
    assert words in message
    assert files[1].name in message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("INDEX.txt", None, "INDEX.txt is missing"),
        ("INDEX.txt", "", "lists no depth frames"),
        ("INDEX.txt", "d-1.0-1.pgm\n../d-2.0-2.pgm\n", "line 2"),
        ("INDEX.txt", "d-1.0-1.pgm\n", "no frame of"),
        ("device.json", "{}", "device.json is damaged"),
        ("recording.json", "[", "recording.json is damaged"),
        ("recording.json", '{"format": 3}', "Upgrade tagfloor"),
    ],
)
def test_a_damaged_dump_is_refused(files, tmp_path, name, content, words):
    path = files[0].with_name(name)
    path.unlink() if content is None else path.write_text(content)
    result = tagfloor("track", path.parent, "--out", tmp_path / "tracks.csv")
    assert result.exit_code == 2
    assert words in result.stderr
    assert not (tmp_path / "tracks.csv").exists()


def test_a_bare_dump_cannot_stand_for_several_sensors(files):
    with pytest.raises(UserError, match="one sensor's dump"):
        Recording(files[0].parent, REFERENCE_SITE)


def test_track_reads_a_dump_in_a_recording(walk, tmp_path):
    folder, player = walk
    assert tagfloor("track", folder, "--out", tmp_path / "tracks.csv").exit_code == 0
    t, _, x, y, *_ = np.loadtxt(tmp_path / "tracks.csv", delimiter=",", skiprows=1)[-1]
    assert t == pytest.approx(START + 1, abs=0.1)
    assert [x, y] == pytest.approx(player["position"].tolist(), abs=0.1)


def test_track_guesses_the_pose_of_a_bare_dump(walk, tmp_path, caplog):
    result = tagfloor("track", walk[0] / "overhead", "--out", tmp_path / "tracks.csv", "--json")
    assert json.loads(result.stdout)["tracks"] == 1
    assert caplog.records[0].args[0] == pytest.approx(4.5, abs=0.1)


def test_detect_reads_a_dump_or_one_of_its_frames(walk):
    folder, player = walk
    last = max((folder / "overhead").glob("d-*"))
    (head,) = csv.DictReader(tagfloor("detect", last).stdout.splitlines())
    assert float(head["height"]) == pytest.approx(player["stature"], abs=0.15)
    assert head in csv.DictReader(tagfloor("detect", last.parent).stdout.splitlines())


def test_run_plays_a_bare_dump(walk, tmp_path):
    places = ["--socket", tmp_path / "engine.sock", "--logs", tmp_path]
    result = tagfloor("run", "--recording", walk[0] / "overhead", *places, "--json")
    assert json.loads(result.stdout)["frames"] > 0
