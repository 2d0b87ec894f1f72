"""The site file, its calibration, the history and backups."""

import io
import json
import tomllib
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
import tomlkit
from hypothesis import given, reject
from hypothesis import strategies as st

from appliance.commissioning.acceptance import acceptance
from appliance.commissioning.text import acceptance_text, history_text
from appliance.model.errors import UserError
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.storage.site.backup import restore_backup, write_backup
from appliance.storage.site.calibration_file import described_history, load_calibrated
from appliance.storage.site.restore import restore_earlier
from appliance.storage.site.site_file import load_site, parse_site, site_text
from tests.support.bad_input.damage import altered, damaged, refusal, spoilt_json
from tests.support.bad_input.installed import no_refusal, play_on, sparse, spoiling
from tests.support.stored import STORED

SITE = (STORED / "site-1.toml").read_bytes()
CALIBRATION = (STORED / "calibration-1/calibration.json").read_bytes()
BACKUP = (STORED / "backup-1.zip").read_bytes()
BACKGROUND = "backgrounds/217161ef28a5eff6.png"
HALL = load_calibrated(STORED / "calibration-1/site.toml")
SHAPES = [(120, 160)] * 2
MASK = {"written": HALL.masks[0].model_dump(), "corners": [[7, 0], [8, 0.2], [7.8, 1.2], [6.8, 1]]}
WITH_MASKS = json.dumps({**json.loads(CALIBRATION), "masks": [MASK]}).encode()


def as_toml(document):
    try:
        return tomlkit.dumps(document).encode()
    except (TypeError, AttributeError):  # TOML has no null, and is a table at the top
        reject()


def plausible(good):
    """Its numbers, some at the ends of what is allowed, which `altered` seldom hits."""
    if isinstance(good, dict):
        return st.fixed_dictionaries({key: plausible(one) for key, one in good.items()})
    if isinstance(good, list):
        return st.tuples(*map(plausible, good)).map(list)
    ends = st.sampled_from([0.0, 1e-300, 1.5, 10.0, 20.0, 50.0, 59.0, 100.0, -100.0, 8192.0, 2e4])
    is_changed = st.integers(0, 15).map(lambda roll: roll == 15 and isinstance(good, float))
    return is_changed.flatmap(lambda yes: ends if yes else st.just(good))


def packed(method=ZIP_DEFLATED, **changes):
    out = io.BytesIO()
    with ZipFile(io.BytesIO(BACKUP)) as old, ZipFile(out, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, old.read(name)))
    return out.getvalue()


def use(site):
    play_on(site)
    report = acceptance(site, [])
    json.dumps(report, allow_nan=False)
    assert acceptance_text(report)


DOCUMENT = tomllib.loads(SITE.decode())
RIG = {key: DOCUMENT[key] for key in ("field", "sensors", "projectors", "masks")}


@given(damaged(SITE) | (altered(DOCUMENT) | plausible(RIG)).map(as_toml))
def test_a_spoilt_site_file_can_be_played_on_and_written_again_or_is_refused(data):
    with spoiling() as folder:
        (folder / "site.toml").write_bytes(data)
        site = load_site(folder / "site.toml")
        assert parse_site(site_text(site), "what was written") == site
        use(load_calibrated(folder / "site.toml"))


@given(spoilt_json(WITH_MASKS))
def test_a_spoilt_calibration_can_be_played_on_and_backed_up_or_is_refused(data):
    with spoiling("calibration-1") as folder:
        (folder / "calibration.json").write_bytes(data)
        site = load_calibrated(folder / "site.toml")
        load_backgrounds(site, SHAPES)
        use(site)
        with no_refusal():
            write_backup(folder / "site.toml", folder / "hall.zip")
            restore_backup(folder / "new/site.toml", folder / "hall.zip")
        again = load_calibrated(folder / "new/site.toml")
        assert again.model_dump() == site.model_dump()


@given(
    st.tuples(
        st.sampled_from(["calibration.json", "calibrations/3.json"]), spoilt_json(CALIBRATION)
    )
    | st.tuples(st.just(BACKGROUND), damaged((HALL.folder / BACKGROUND).read_bytes()))
)
def test_whatever_is_spoilt_restore_brings_back_a_sound_calibration(spoilt):
    with spoiling("calibration-1") as folder, no_refusal():
        (folder / spoilt[0]).write_bytes(spoilt[1])
        assert history_text({"calibrations": described_history(folder)}).encode()
        restore_earlier(folder / "site.toml", None)
        load_backgrounds(load_calibrated(folder / "site.toml"), SHAPES)


@given(damaged(BACKUP) | damaged(BACKUP[-400:]).map(lambda end: BACKUP[:-400] + end))
def test_a_spoilt_backup_restores_all_or_nothing(data):
    with spoiling() as folder:
        (folder / "hall.zip").write_bytes(data)
        try:
            restore_backup(folder / "new/site.toml", folder / "hall.zip")
        except UserError:
            assert not (folder / "new").exists()
            raise
        with no_refusal():
            site = load_calibrated(folder / "new/site.toml")
            assert site.model_dump() == HALL.model_dump()
            assert all(room.any() for room in load_backgrounds(site, SHAPES))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[sensors]]\nname = 'a'\nposition = [1, 1, 3]\n" * 65, "1 to 64 sensors"),
        ("[[projectors]]\ncorners = [[0, 6], [7, 6], [7, 0], [0, 0]]\n" * 65, "64 projectors"),
        ("[[masks]]\ncorners = [[0, 0], [1, 1]]\n" * 65, "up to 64 areas"),
        ("[[projectors]]\ncorners = [[0, 6], [3.5, 3.0000001], [7, 0], [0, 0]]", "go round"),
        ("[[masks]]\n" * 100_000, "masks"),
        ("a." * 200_000 + "a = 1", "over 100 dots"),
        ("a = " + "9" * 5000, "not valid TOML"),
    ],
    ids=["sensors", "projectors", "masks", "sliver", "errors", "dots", "digits"],
)
def test_a_site_past_a_limit_is_refused_briefly(tmp_path, text, words):
    (tmp_path / "site.toml").write_text(text)
    message = refusal("calibrate", "backup", tmp_path / "a.zip", "--site", tmp_path / "site.toml")
    assert words in message
    assert len(message.splitlines()) <= 201


@pytest.mark.parametrize(
    ("name", "words"),
    [("site.toml", "over 1 MB"), ("calibration.json", "over 1 MB"), (BACKGROUND, "over 64 MB")],
)
def test_a_huge_part_of_a_site_is_refused(name, words):
    with spoiling("calibration-1") as folder:
        sparse(folder / name, 1 << 32)
        site = ["--site", folder / "site.toml"]
        assert words in refusal("calibrate", "backup", folder / "hall.zip", *site)


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda path: sparse(path, 1 << 32), "the limit for a backup"),
        (lambda path: path.write_bytes(packed(**{BACKGROUND: bytes(65 << 20)})), "over 64 MB"),
        (lambda path: path.write_bytes(packed(**{"site.toml": SITE + b"#" * 2**20})), "over 1 MB"),
        (lambda path: path.write_bytes(packed(ZIP_BZIP2)), "plain zip"),
        (lambda path: path.write_bytes(packed(**{"site.toml": b""})), "site file in"),
    ],
)
def test_a_backup_past_a_limit_is_refused(tmp_path, write, words):
    write(tmp_path / "hall.zip")
    site = ["--site", tmp_path / "site.toml"]
    assert words in refusal("calibrate", "restore", "--from", tmp_path / "hall.zip", *site)


def test_a_private_site_file_stays_private_when_a_backup_replaces_it(tmp_path):
    (tmp_path / "site.toml").touch(0o600)
    restore_backup(tmp_path / "site.toml", STORED / "backup-1.zip")
    assert (tmp_path / "site.toml").stat().st_mode & 0o777 == 0o600
