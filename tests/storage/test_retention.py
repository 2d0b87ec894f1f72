"""Which games are erased, on a box whose date, running time and limits the test sets."""

import json
import os
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given

from appliance.cli import main
from appliance.site.schema import LogSettings
from appliance.storage.game_log import retention
from appliance.storage.game_log.reader import LoggedGame, logged_games, next_game
from appliance.storage.game_log.retention import Retention
from appliance.system.clock import trusted_date
from tests.support.bad_input.damage import spoilt_json

NOW = datetime(2030, 6, 1, tzinfo=UTC)
AGES = (89.5, 60, 30, 2, 0)
ALL = [1, 2, 3, 4, 5]


class Box:
    def __init__(self, folder, monkeypatch):
        self.folder, self.date, self.running, self.limits = folder, NOW, 0.0, LogSettings()
        clocks = SimpleNamespace(monotonic=lambda: self.running, time=lambda: self.date.timestamp())
        monkeypatch.setattr(
            "appliance.system.clock.datetime", SimpleNamespace(now=lambda _: self.date)
        )
        monkeypatch.setattr(retention, "time", clocks)
        self.engine = None
        for age in AGES:
            self.play(age)

    def play(self, days_ago=0, source="kinect", size=0):
        (game := next_game(self.folder)).folder.mkdir()
        started = trusted_date() and (self.date - timedelta(days_ago)).isoformat()
        about = {"started": started, "source": source, "site": {"log": dict(self.limits)}}
        (game.folder / "game.json").write_text(json.dumps(about))
        (game.folder / "tracks.csv").write_bytes(os.urandom(size))
        if self.engine:
            self.engine.begin(game.number)

    def start(self, days_later=0, is_practice=False, **limits):
        self.engine = Retention(self.folder, is_practice)
        return self.run(0, days_later, **limits)

    def run(self, days, jump=0, **limits):
        """Returns the games that are left."""
        self.running += days * 86400
        self.date += timedelta(days + jump)
        self.limits = self.limits.model_copy(update=limits)
        self.engine.poll(self.limits, None)
        return [game.number for game in logged_games(self.folder)]

    @property
    def notice(self):
        return " ".join(fault.detail for fault in self.engine.faults)

    def prune(self, answer):
        return CliRunner().invoke(main, ["logs", "prune", "--logs", self.folder], answer).output


@pytest.fixture
def box(tmp_path, monkeypatch):
    return Box(tmp_path, monkeypatch)


def test_games_go_on_time_on_a_box_that_is_off_at_night_and_at_weekends(box):
    box.start()
    for day in range(1, 92):
        if day % 7 < 5:
            box.start((NOW + timedelta(day) - box.date) / timedelta(1))
            kept = [n for n, age in enumerate(AGES, 1) if age + day + 0.3 <= 90]
            assert (box.run(0.3), box.notice) == (kept, "")
    assert not kept


@pytest.mark.parametrize("has_run", [True, False], ids=["restart", "first start"])
@pytest.mark.parametrize(
    ("change", "notice", "left"),
    [
        ({"days_later": 100}, "100 days later", []),
        ({"keep_days": 20}, "from 90 to 20", [4, 5]),
    ],
)
def test_a_change_is_announced_and_waits_for_a_week_of_running(box, has_run, change, notice, left):
    if has_run:
        box.start()
    assert box.start(**change) == ALL
    assert notice in box.notice and f"{5 - len(left)} of 5 games go in 7.0 days" in box.notice
    for _ in range(13):
        box.start(0.5)
        assert box.run(0.5) == ALL[1:]  # the first has aged in the regular course
    assert (box.run(0.6), box.notice) == (left, "")


def test_the_notice_starts_again_when_more_is_asked_and_ends_when_it_is_taken_back(box):
    box.start(keep_days=80)
    box.run(6.9)
    assert box.run(0.01, keep_days=3) == box.run(1) == ALL[1:]
    assert (box.run(0, keep_days=90), box.notice) == (ALL[1:], "")


@pytest.mark.parametrize("years", [(-30, 7), (-1, 0), (7, 7)])
def test_wrong_dates_and_the_games_played_under_them_erase_nothing(box, years):
    box.start()
    box.start(365 * years[0])
    box.play()
    box.run(0.001, 365 * (years[1] - years[0]))
    box.play()
    assert box.start() == box.start(-365 * years[1]) == [*ALL, 6, 7]


def test_a_game_dated_in_the_future_or_not_at_all_ages_like_any_other(box):
    box.start()
    for jump in (3650, -20_000):
        box.run(0, jump)
        box.play()
        box.run(0, -jump)
    assert (box.run(89), box.notice) == ([5, 6, 7], "")
    assert box.run(1.1) == []


def test_the_technician_can_confirm_at_once(box):
    box.start()
    assert "No erasure waits" in box.prune("y")
    box.run(0, keep_days=20)
    assert "erases 3 games" in box.prune("n")
    assert box.run(0) == ALL
    assert "Erased 3 games" in box.prune("y")
    assert (box.run(0), box.notice) == ([4, 5], "")


def test_a_lowered_size_waits_too_and_practice_games_give_way_first(box):
    for source in ("kinect", "kinect", "recording", "simulation"):
        box.play(source=source, size=400_000)
    assert box.start(keep_megabytes=1) == [*ALL, 6, 7, 8, 9]
    box.prune("y")
    assert box.run(0) == [*ALL, 6, 7, 9]
    box.play(size=400_000)
    assert box.run(0.01) == [7, 9, 10]


def test_a_practice_run_erases_only_its_own_games(box):
    box.play(source="recording")
    box.start(is_practice=True, keep_days=1)
    box.play(source="recording")
    assert box.run(0.5) == [*ALL, 6, 7]
    assert box.run(30) == [*ALL, 6]
    assert not (box.folder / retention.NAME).exists()


RULES = {"keep_days": 90, "keep_megabytes": 9}
LEDGER = {"format": 1, "date": str(NOW), "ages": {"1": 3.0}, "in_force": RULES, "asked": RULES}


@given(spoilt_json(json.dumps(LEDGER).encode()))
def test_a_spoilt_ledger_is_replaced_by_a_sound_one(tmp_path_factory, data):
    (folder := tmp_path_factory.mktemp("games")).joinpath(retention.NAME).write_bytes(data)
    Retention(folder, False).poll(LogSettings(), None)
    assert json.loads((folder / retention.NAME).read_text())["in_force"]["keep_days"] == 90


def test_a_game_that_cannot_be_erased_does_not_age_the_others(box, monkeypatch):
    box.start()
    before, erase = len(logged_games(box.folder)), LoggedGame.erase

    def refuse_the_oldest(game):
        if game.number == 1:
            raise PermissionError
        erase(game)

    monkeypatch.setattr(LoggedGame, "erase", refuse_the_oldest)
    box.run(0.49)
    failures = 0
    for _ in range(300):
        try:
            box.run(0.01)
        except PermissionError:
            failures += 1
    assert failures > 200
    assert len(logged_games(box.folder)) == before
