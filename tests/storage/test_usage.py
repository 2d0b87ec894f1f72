"""`logs summary`, and the totals behind it."""

import errno
import json
import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from appliance.model.scene import Scene
from appliance.site.hours import OpeningHours
from appliance.site.schema import REFERENCE_SITE, LogSettings
from appliance.storage.game_log.reader import logged_games
from appliance.storage.game_log.retention import Retention
from appliance.storage.game_log.writer import GameLog
from tests.support.game_logs import written_game
from tests.support.real import tagfloor

STORED = Path(__file__).parents[1] / "stored"
# Half an hour of classic tag, a pause, a quarter of an hour of freeze tag, and an empty field.
LESSON = """\
0.0,game_started,first_player,,,
0.0,joined,on_field,1,,
0.0,mode,classic,,,
60.0,joined,on_field,2,,
70.0,left,lost,1,,
71.0,joined,on_field,3,,
1800.0,paused,staff,,,
1900.0,mode,team,,,
2000.0,mode,freeze,,,
2100.0,resumed,staff,,,
3000.0,left,stepped_out,2,,
3000.0,left,stepped_out,3,,
3010.0,game_ended,field_empty,,,
"""
CUT_SHORT = "0.0,joined,on_field,1,,\n360.0,spark_caught,stepped_on,1,,\n99999"


def summary(logs, by="day"):
    return json.loads(tagfloor("logs", "summary", "--logs", logs, "--by", by, "--json").stdout)


@pytest.fixture
def logs(tmp_path):
    """In Amsterdam, the second game is on Monday 1 February."""
    written_game(tmp_path, 1, "2027-01-31T12:00:00+00:00", LESSON)
    written_game(tmp_path, 2, "2027-01-31T23:30:00+00:00", LESSON)
    written_game(tmp_path, 3, "2027-02-08T09:00:00+00:00", CUT_SHORT)
    written_game(tmp_path, 4, None, CUT_SHORT)
    written_game(tmp_path, 5, "2027-02-08T10:00:00+00:00", LESSON, source="recording")
    return tmp_path


def test_games_are_summed_by_the_sites_days_weeks_and_months(logs):
    days = [one["day"] for one in summary(logs)]
    assert days == ["2027-01-31", "2027-02-01", "2027-02-08", "unknown"]
    assert [one["week"] for one in summary(logs, "week")][:3] == [f"2027-W0{n}" for n in (4, 5, 6)]
    assert summary(logs, "month")[1] == {
        "month": "2027-02",
        "hours_open": None,
        "hours_played": 0.85,
        "games": 2,
        "modes": {"classic": 2, "freeze": 1},
        "most_players": 2,
    }
    done = tagfloor("logs", "summary", "--logs", logs)
    assert " ".join(done.stdout.split()).endswith("total unknown 1.70 2 4 classic 4, freeze 2")
    assert "left out" in done.stderr


def test_erased_games_count_as_before(logs, monkeypatch):
    now = datetime(2027, 2, 9, tzinfo=UTC)
    monkeypatch.setattr("appliance.storage.game_log.retention.trusted_date", lambda: now)
    before = summary(logs)
    tagfloor("logs", "erase", 2, "--yes", "--logs", logs)
    assert summary(logs) == before
    Retention(logs, is_practice=False).poll(LogSettings(keep_days=1), None)
    assert 1 not in [game.number for game in logged_games(logs)]
    assert summary(logs) == before
    tagfloor("logs", "erase", "--all", "--yes", "--logs", logs)
    assert (logged_games(logs), summary(logs)) == ([], before)


def test_games_are_counted_and_erased_on_a_full_disk(logs, monkeypatch):
    def sync(_):
        if logged_games(logs):
            raise OSError(errno.ENOSPC, "No space left on device")

    before = summary(logs)
    monkeypatch.setattr("os.fsync", sync)
    tagfloor("logs", "erase", "--all", "--yes", "--logs", logs)
    assert (logged_games(logs), summary(logs)) == ([], before)


def test_open_time_adds_up_over_restarts_and_leaves_out_closed_time(tmp_path, monkeypatch):
    now = datetime(2027, 3, 1, 23, 30, tzinfo=UTC)
    monkeypatch.setattr("appliance.storage.game_log.usage.trusted_date", lambda: now)
    hours = OpeningHours(timezone="Europe/Amsterdam")
    site = REFERENCE_SITE.model_copy(update={"hours": hours})
    for _ in range(2):
        with closing(GameLog(tmp_path, site, "camera")) as log:
            for t in range(0, 3600, 10):
                log.add(Scene(t, phase="idle" if t <= 900 else "closed"), [], 0)
    (day,) = summary(tmp_path)
    assert (day["day"], day["hours_open"], day["games"]) == ("2027-03-02", 0.5, 0)


def test_damaged_totals_are_set_aside_and_the_games_still_count(logs):
    before = summary(logs)
    (logs / "usage.json").write_text('{"format": 1, "days": {"2027-')
    assert summary(logs) == before
    tagfloor("logs", "erase", 1, "--yes", "--logs", logs)
    assert summary(logs) == before
    assert (logs / "usage.json.unreadable").read_text().endswith("2027-")


def test_stored_totals_and_an_earlier_releases_log_open(tmp_path):
    shutil.copytree(STORED / "game-log-1", logs := tmp_path / "games")
    (game,), totals = summary(logs), logged_games(logs)[0].totals()
    assert (game["modes"], game["most_players"]) == ({"freeze": 1}, totals["most_players"])
    shutil.copy(STORED / "usage-format-1.json", tmp_path / "usage.json")
    (month,) = summary(tmp_path, "month")
    assert (month["hours_open"], month["hours_played"], month["games"]) == (7.0, 0.75, 1)
