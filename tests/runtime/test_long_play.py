"""What must hold on a box that is seldom rebooted. `make bench ONLY=day` plays a whole day."""

import itertools
import pickle
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from appliance.game.host import Host
from appliance.hours.tracker import HoursTracker
from appliance.model.scene import Circle, Moment, Scene
from appliance.model.tracks import Track
from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.runtime.assessor import PlayAssessor
from appliance.site.hours import OpeningHours
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.reader import TRACKS
from tests.support.game_logs import handler_of
from tests.support.long_play import CountedLog, LongPlay
from tests.support.onlookers import Onlookers
from tests.support.visitors import film_of, visits

# In binary, so that rounding cannot move the end of a wait from one tick to the next.
EVEN_TICK = 1 / 16


@pytest.fixture(scope="module")
def films():
    return [film_of(6, seed=1, seconds=40)]


def test_every_row_of_several_games_is_read_back(tmp_path, films):
    with closing(CountedLog(tmp_path)) as log:
        play = LongPlay(visits(films, 1, gaps=[12]), log, start=1e8)
        play.play(2500, lambda *_: None)
    assert (found := log.read_back()) == log.expected
    assert found["tag"] == play.engine.counts()["tags"] > 0
    assert found["game_started"] == 3 and found[TRACKS] > 9000


def story(films, folder, start):
    """All that happens and is shown, with times from the start."""
    game, assessor, corrector = (
        Host(REFERENCE_SITE, 0),
        PlayAssessor(REFERENCE_SITE),
        IdentityCorrector(),
    )
    staff, onlookers = handler_of(game, folder), Onlookers()
    for number, tick in enumerate(itertools.islice(visits(films, 2, gaps=[1]), 1300)):
        t = start + number * EVEN_TICK
        if tick.order:
            staff.handle(tick.order)
        events = game.step(
            t, *corrector.update(t, tick.tracks, tick.samples(t)), assessor.assessment
        )
        events += assessor.watch_roles(game.scene, events) + assessor.label_activity(game.scene)
        _, sounds, packets = onlookers.see(game.scene, is_drawn=False)
        happened = [(*one[1:5], one.since and one.since - start) for one in events]
        yield happened, replace(game.scene, t=0, moments=()), sounds, packets, corrector.players()
    staff.finish()


def test_the_game_is_the_same_after_three_years_of_uptime(tmp_path, films):
    fresh, old = (list(story(films, tmp_path / str(start), start)) for start in (0, 1e8))
    kinds = Counter(event[0] for happened, *_ in fresh for event in happened)
    assert kinds.keys() >= {"tag", "activity", "breakdown_began", "power_up_placed", "paused"}
    assert any(worn for *_, worn in fresh)
    for tick, (one, other) in enumerate(zip(fresh, old, strict=True)):
        assert one == other, tick


def passing(t, number):
    """Six on the field, of whom one is new in each scene."""
    numbers = range(number, number + 6)
    return [
        Track(n, 1 + n % 6 + np.sin(t), 3 + 2 * np.cos(t + n), 1, 1, 1.4, True) for n in numbers
    ]


def test_a_game_that_never_ends_forgets_those_who_have_left():
    game, sizes = Host(REFERENCE_SITE, 0), []
    for tick in range(6000):
        game.step(tick / 4, passing(tick / 4, 1000 + tick // 4))
        if tick % 100 == 0:
            sizes.append(len(pickle.dumps(vars(game) | {"_games": None})))  # classes, not state
    assert max(sizes[40:]) < 1.1 * max(sizes[:40])


@pytest.mark.parametrize("is_drawn", [True, False], ids=["in play", "under an installer's guide"])
def test_the_floor_its_sounds_and_tuio_forget_them_too(is_drawn):
    onlookers, sizes = Onlookers(), []
    for number in range(1000, 1600):
        t = number / 2
        circles = [
            Circle(*one[:5], 0.45, "runner", 0, True, streak=1) for one in passing(t, number)
        ]
        news = {"arrows": ((number, number + 1),), "moments": (Moment(t, "tag", number % 7, 1),)}
        scene = Scene(t, tuple(circles), (t % 7, 1), seconds_left=900 - t, **news)
        onlookers.see(scene, is_drawn)
        sizes.append(onlookers.size())
    assert max(sizes[400:]) < 1.1 * max(sizes[:200])


def test_jumps_of_the_date_change_only_what_the_hours_say(tmp_path, films, monkeypatch):
    """They cross both changes of the clocks, and leave the years that can be believed."""
    days = ["2027-03-28", "1970-01-01", "2027-10-31", "2045-06-01", "2026-01-02", "2099-01-01"]
    dates = [datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(hours=1) for day in days]
    hours = OpeningHours(timezone="Europe/Amsterdam", daily="00:00-06:00")

    def scenes(name, dates):
        now, seen = dates[0], []
        opening_hours = HoursTracker(
            tmp_path / "site.toml", lambda: now if 2026 <= now.year < 2046 else None
        )
        monkeypatch.setattr(time, "time", lambda: now.timestamp())

        def after_tick(scene, _):
            nonlocal now
            now = dates[len(seen) // 20 % len(dates)] + timedelta(seconds=len(seen) % 20 - 10)
            opening_hours.poll(hours, scene.t, False, False)
            play.engine.is_closing = not opening_hours.opening.is_open
            seen.append(scene)

        with closing(CountedLog(tmp_path / name)) as log:
            play = LongPlay(visits(films, 1), log)
            play.play(400, after_tick)
        return seen

    steady = scenes("steady", dates[:1])
    assert scenes("jumping", dates) == steady
    assert "playing" in {scene.phase for scene in steady}
    assert "closing" in {one.phase for one in scenes("noon", [dates[0], dates[0].replace(hour=12)])}
