import csv
import json
import multiprocessing
import os
import re

import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.storage.game_log.export import export_games
from appliance.storage.game_log.reader import logged_games
from appliance.storage.tables.tracks import read_clips
from tests.support.game_logs import log_game


@pytest.fixture
def games(tmp_path):
    """The second was ended by a power cut, and the third had hardly begun."""
    folder = tmp_path / "games"
    log_game(folder, tracks=True)
    cut = log_game(folder, tracks=True, seconds=5)
    (cut / "totals.json").unlink()
    for name, lost in (("events.csv", 45), ("tracks.csv", 9)):
        (cut / name).write_bytes((cut / name).read_bytes()[:-lost])
    (folder / "game-000003").mkdir()
    return folder


def logs(games, *arguments, status=0, answer=None):
    result = CliRunner().invoke(main, ["logs", *map(str, arguments), "--logs", games], answer)
    assert result.exit_code == status, result.output
    return result


def listed(games):
    return [game["game"] for game in json.loads(logs(games, "list", "--json").stdout)]


def test_games_are_listed_with_their_totals(games):
    found = json.loads(logs(games, "list", "--json").stdout)
    assert [(game["tags"], game["ended"]) for game in found] == [
        *((3, "engine_stopped"), (4, None), (0, None))
    ]
    lines = logs(games, "list").stdout.splitlines()
    assert len(lines) == 4
    assert max(map(len, lines)) <= 80


def test_an_export_has_whole_rows_and_no_dates_or_heights(games, tmp_path):
    out = tmp_path / "study"
    logs(games, "export", out)
    clips = read_clips(out / "tracks.csv")
    assert {clip.name: len(clip.t) for clip in clips} == {"1": 8, "2": 11}
    summaries = csv.DictReader((out / "games.csv").read_text().splitlines())
    assert [(row["tags"], row["width"]) for row in summaries] == [
        *(("3", "7.0"), ("4", "7.0"), ("0", ""))
    ]
    for file in out.iterdir():
        assert not re.search(r"\d{4}-\d\d|height|stature|5\.3", file.read_text())
    assert "not empty" in logs(games, "export", out, 1, status=2).stderr


def test_erasing_takes_only_what_was_named_and_confirmed(games):
    logs(games, "erase", status=2)
    assert "no game 9" in logs(games, "erase", 1, 9, "--yes", status=2).stderr
    logs(games, "erase", "--all", answer="n", status=1)
    assert listed(games) == [1, 2, 3]
    logs(games, "erase", 2, answer="y")
    assert listed(games) == [1, 3]
    logs(games, "erase", "--all", "--yes")
    assert listed(games) == []


def test_an_erased_games_number_is_not_used_again(games):
    for number in (4, 5):
        logs(games, "erase", "--all", "--yes")
        log_game(games)
        assert listed(games) == [number]
    assert {path.name for path in games.glob("*-*")} == {"erased-000004", "game-000005"}


def test_a_game_that_is_erased_during_an_export_is_left_out_whole(games, tmp_path):
    chosen = logged_games(games)
    assert export_games(chosen, tmp_path / "study", lambda _: chosen[0].erase()) == chosen[1:]
    for name in ("games.csv", "events.csv", "tracks.csv"):
        rows = (tmp_path / "study" / name).read_text().splitlines()[1:]
        assert {row[0] for row in rows} - {"3"} == {"2"}


def test_an_export_that_was_killed_does_not_block_the_next(games, tmp_path):
    def killed():
        export_games(logged_games(games), tmp_path / "study", lambda _: os._exit(9))

    (child := multiprocessing.get_context("fork").Process(target=killed)).start()
    child.join()
    assert any((tmp_path / "study").iterdir())
    logs(games, "export", tmp_path / "study")
    assert not list((tmp_path / "study").glob(".*"))


def test_outputs_are_closed_to_other_users_also_where_they_replace_an_open_one(games, tmp_path):
    usual = os.umask(0o022)
    try:
        (guesses := tmp_path / "guesses.csv").touch()
        logs(games, "export", tmp_path / "study")
        CliRunner().invoke(main, ["roles", str(tmp_path / "study"), "--out", guesses])
    finally:
        os.umask(usual)
    assert guesses.read_text()
    for path in (guesses, tmp_path / "study", *(tmp_path / "study").iterdir()):
        assert not path.stat().st_mode & 0o007
