import json
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.model.errors import UserError
from appliance.site.schema import LogSettings
from appliance.storage.game_log.export import export_games
from appliance.storage.game_log.reader import logged_games
from appliance.storage.game_log.retention import Retention
from appliance.storage.game_log.usage import count_and_erase
from appliance.storage.tables.load_clips import load_clips
from tests.support.bad_input.damage import refusal, spoilt_json
from tests.support.bad_input.research import spoilt_csv, use_clips, used_or_refused
from tests.support.real import tagfloor
from tests.support.stored import EXPORT, LOGS, STORED

GAME = LOGS / "game-000001"
FORMULA = r",([=+@]|-[^,\n]*[^0-9.,\n])"
(WHOLE,) = load_clips(GAME)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def one_file_spoilt(folder):
    spoilers = {".csv": spoilt_csv, ".json": spoilt_json}
    return st.one_of(
        st.fixed_dictionaries({file.name: spoilers[file.suffix](file.read_bytes())})
        for file in sorted(folder.iterdir())
    )


@contextmanager
def copy_of(source, files):
    with TemporaryDirectory() as name:
        folder = shutil.copytree(source, Path(name, "games", source.name))
        for file, data in files.items():
            (folder / file).write_bytes(data)
        yield folder


@pytest.fixture
def game(tmp_path):
    return shutil.copytree(GAME, tmp_path / "games" / GAME.name)


@used_or_refused(one_file_spoilt(GAME), st.booleans())
def test_a_spoilt_log_is_used_or_refused(_, files, is_unfinished):
    with copy_of(GAME, {"totals.json": b""} | files if is_unfinished else files) as folder:
        assert tagfloor("logs", "list", "--logs", folder.parent).exit_code in (0, 2)
        try:
            export_games(logged_games(folder.parent), folder / "export")
            assert not re.search(FORMULA, (folder / "export/games.csv").read_text())
            use_clips(load_clips(folder, with_roles=True, keep_empty=True))
        finally:
            Retention(folder.parent, False).poll(LogSettings(), None)


@used_or_refused(one_file_spoilt(EXPORT))
def test_a_spoilt_export_is_used_or_refused(_, files):
    with copy_of(EXPORT, files) as folder:
        use_clips(load_clips(folder, with_roles=True, keep_empty=True))


@given(st.integers(66, 780), st.integers(0, 12_020), st.sampled_from([b"", bytes(4096)]))
def test_a_power_cut_loses_only_the_torn_line_and_the_export_is_the_same(events, tracks, filling):
    lengths = {"events.csv": events, "tracks.csv": tracks}
    files = {name: (GAME / name).read_bytes()[:length] for name, length in lengths.items()}
    kept_events, kept_rows = (max(data.count(b"\n") - 1, 0) for data in files.values())
    files = {name: data + filling for name, data in files.items()} | {"totals.json": b""}
    with copy_of(GAME, files) as folder:
        export_games(logged_games(folder.parent), folder / "export")
        for source in (folder, folder / "export"):
            (clip,) = load_clips(source, keep_empty=True)
            assert clip.events == WHOLE.events[:kept_events]
            assert clip.xy.tolist() == WHOLE.xy[:kept_rows].tolist()


def test_a_cause_is_not_exported_as_a_formula(game):
    (game / "totals.json").unlink()
    events = game / "events.csv"
    events.write_text(events.read_text().replace("engine_stopped", "-A1"))
    export_games(logged_games(game.parent), game / "export")
    for name in ("games.csv", "events.csv"):
        assert ",'-A1," in (game / "export" / name).read_text()


def test_a_damaged_line_is_reported_and_costs_no_other(game, caplog):
    tracks = game / "tracks.csv"
    tracks.write_bytes(tracks.read_bytes().replace(b"1.639", bytes(5), 1))
    assert len(load_clips(game)[0].t) == len(WHOLE.t) - 1
    assert "tracks.csv: left out 1 damaged line" in caplog.text


def test_a_log_that_a_spreadsheet_saved_is_read_alike_or_refused(game):
    tracks = game / "tracks.csv"
    text = "\ufeff" + tracks.read_text().replace(".0,", ",").replace("\n", "\r\n")
    tracks.write_bytes(text.encode())
    assert load_clips(game)[0].t.tolist() == WHOLE.t.tolist()
    tracks.write_bytes(text.replace(",", ";").encode())
    with pytest.raises(UserError, match="does not start with t,id"):
        load_clips(game)


def test_an_export_that_a_spreadsheet_saved_is_read_alike():
    files = {name: (EXPORT / name).read_bytes() for name in ("games.csv", "events.csv")}
    for name, data in files.items():
        data = data.replace(b"\n1,", b"\r\n1.0,").replace(b",", b";").replace(b".", b",")
        files[name] = "\ufeff".encode() + data
    with copy_of(EXPORT, files) as folder:
        (clip,) = load_clips(folder)
    assert (clip.events, clip.field) == (WHOLE.events, (7, 6))


@pytest.mark.parametrize(("source", "name"), [(GAME, "game.json"), (EXPORT, "export.json")])
def test_a_later_format_is_refused(source, name):
    later = json.dumps(json.loads((source / name).read_text()) | {"format": 2}).encode()
    with copy_of(source, {name: later}) as folder, pytest.raises(UserError, match="Upgrade"):
        load_clips(folder)


def test_a_date_out_of_range_does_not_stop_pruning(game):
    (game / "game.json").write_text('{"started": "0001-01-01T00:00:00+14:00"}')
    (game / "tracks.csv").write_bytes(os.urandom(2 * 10**6))
    Retention(game.parent, False).poll(LogSettings(keep_megabytes=1), None)
    assert not game.exists()


@pytest.mark.parametrize(
    ("name", "command", "limit"),
    [
        ("tracks.csv", ["roles"], "512 MB"),
        ("events.csv", ["logs", "list", "--logs"], "64 MB"),
        ("tracks.csv", ["logs", "export", "study", "--logs"], "8192 MB"),
    ],
)
def test_a_huge_log_is_refused(game, name, command, limit, monkeypatch):
    monkeypatch.chdir(game.parent)
    for huge in (name, "totals.json"):
        os.truncate(game / huge, 10 << 30)
    assert f"{name} is over {limit}" in refusal(*command, game.parent)


def test_too_many_large_logs_are_refused(game):
    for number in range(2, 7):
        copy = shutil.copytree(game, game.with_name(f"game-{number:06}"))
        os.truncate(copy / "tracks.csv", 500 << 20)
    assert "over 2048 MB" in refusal("roles", game.parent)


@pytest.mark.parametrize(
    ("name", "limit"),
    [("games.csv", "16 MB"), ("events.csv", "2048 MB"), ("tracks.csv", "2048 MB")],
)
def test_a_huge_export_is_refused(name, limit):
    with copy_of(EXPORT, {}) as folder:
        os.truncate(folder / name, 10 << 30)
        assert f"{name} is over {limit}" in refusal("roles", folder)


def test_a_large_export_is_read_a_game_at_a_time(game, monkeypatch):
    def read(lines):
        tracks.write_text("".join(lines))
        return [(one.name, one.xy.tolist(), one.events) for one in load_clips(tracks.parent)]

    for number in (2, 3):
        shutil.copytree(game, game.with_name(f"game-{number:06}"))
    export_games(logged_games(game.parent), game / "export")
    lines = (tracks := game / "export/tracks.csv").read_text().splitlines(True)
    whole = read(lines)
    for limit in ("MOST_TRACK_BYTES", "MOST_EVENT_BYTES"):
        monkeypatch.setattr(f"appliance.storage.tables.load_clips.{limit}", 100)
    assert len(whole) == 3 and read(["\ufeff", *lines, "\n"]) == whole
    with pytest.raises(UserError, match="session, in order"):
        read([*lines, lines[1]])
    with pytest.raises(UserError, match=f"line {len(lines) + 1}: t is 'soon'"):
        read([*lines, "3,soon,1,1,1\n"])


@given(spoilt_json((STORED / "usage-format-1.json").read_bytes()))
def test_spoilt_totals_of_use_stop_neither_a_summary_nor_an_erasure(data):
    with copy_of(GAME, {}) as game:
        (game.parent / "usage.json").write_bytes(data)
        assert tagfloor("logs", "summary", "--logs", game.parent).exit_code in (0, 2)
        count_and_erase(logged_games(game.parent))
        assert not game.exists()
