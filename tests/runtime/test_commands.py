"""What staff can order, and how long it outlasts the engine that took the order."""

import json
import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from appliance.game.host import Host
from appliance.hours.override import read_override
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import Command, Refused
from appliance.model.modes import MODES
from appliance.model.scene import Choices
from appliance.runtime.commands import CommandHandler
from appliance.runtime.play_status import people_status
from appliance.site.display import DisplaySettings
from appliance.site.hours import OpeningHours
from appliance.site.lessons import LessonPlan
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.saved_controls import NAME, load_controls
from tests.support.doubles.processes import wait_for
from tests.support.floor import in_play, started
from tests.support.game_logs import handler_of

HOUR, YEAR = 3600, 365 * 24 * 3600
NOON = datetime(2027, 1, 5, 12, tzinfo=UTC)


def order(staff, *orders):
    for one in orders:
        staff.handle(Command(*one.split()))
    staff.finish()


def pauses_of(game, *hours):
    """At each of these hours of the engine's run."""
    causes = []
    for hour in hours:
        game.step(hour * HOUR, [])
        causes.append(game.scene.pause_cause)
    return causes


@pytest.mark.parametrize(
    ("is_rebooted", "run", "by_the_date", "causes"),
    [
        (False, 17 * HOUR, 17 * HOUR, [None, None, None]),  # closed for the night
        (True, 0, 17 * HOUR, [None, None, None]),  # switched off for the night
        (True, 0, 4 * HOUR, ["staff", "staff", None]),
        (False, 4 * HOUR, 5 * YEAR, ["staff", "staff", None]),  # the date was set meanwhile
        (False, 17 * HOUR, -5 * YEAR, [None, None, None]),
        (True, 0, -5 * YEAR, ["staff", "staff", "staff"]),  # and here the box has lost it
    ],
)
def test_a_pause_lasts_six_hours_in_all(tmp_path, is_rebooted, run, by_the_date, causes):
    order(handler_of(Host(REFERENCE_SITE, 0), tmp_path), "mode freeze", "pause")
    stored = json.loads((path := tmp_path / NAME).read_text())
    stored["uptime"] -= run
    path.write_text(json.dumps(stored | ({"boot": "an earlier one"} if is_rebooted else {})))
    os.utime(path, (0, time.time() - by_the_date))
    handler_of(game := Host(REFERENCE_SITE, 0), tmp_path)
    assert (pauses_of(game, 0, 1.9, 2.1), game.mode) == (causes, "freeze")


def test_pausing_again_gives_six_hours_more(tmp_path):
    staff = handler_of(game := Host(REFERENCE_SITE, 0), tmp_path)
    order(staff, "pause")
    pauses_of(game, 0, 5)
    order(staff, "pause")
    assert pauses_of(game, 10.9, 11.1) == ["staff", None]


def test_a_pause_outlasts_a_new_game_on_a_full_disk_and_is_stored_later(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.runtime.controls_store._RETRY_SECONDS", 0)
    (tmp_path / "games").touch()  # so that nothing can be stored there
    order(staff := handler_of(Host(REFERENCE_SITE, 0), tmp_path / "games"), "pause")
    staff.follow(game := Host(REFERENCE_SITE, 1))
    assert pauses_of(game, 0) == ["staff"]
    (tmp_path / "games").unlink()
    staff.poll()
    staff.finish()
    assert load_controls(tmp_path / "games").paused


def with_settings(**display):
    return REFERENCE_SITE.model_copy(update={"display": DisplaySettings(**display)})


def give(staff, *commands):
    answers = [staff.handle(Command(*command)) for command in commands]
    staff.finish()
    return answers[-1]


def age_by(folder, seconds):
    stored = json.loads((path := folder / NAME).read_text())
    path.write_text(json.dumps(stored | {"uptime": stored["uptime"] - seconds}))


def without_play(folder, is_open=False):
    hours = HoursTracker(folder / "site.toml", lambda: NOON)
    hours.poll(
        OpeningHours(timezone="UTC", daily="9-12:30" if is_open else "15-16"), 0, False, False
    )
    (staff := CommandHandler(folder, hours)).use(REFERENCE_SITE)
    return staff, hours


def test_settings_reach_the_scene_and_outlast_a_restart_until_the_site_file_changes_them(tmp_path):
    chosen = ("volume", 0), ("calm", True), ("language", "nl"), ("round_seconds", 45)
    give(handler_of(Host(REFERENCE_SITE, 0), tmp_path), *chosen)
    staff = handler_of(game := Host(with_settings(language="de"), 0), tmp_path)
    game.step(0.0, [])
    assert game.scene.choices == Choices(round_seconds=45, volume=0, calm=True)
    settings = give(staff, ("volume", None))["settings"]
    assert settings == {"round_seconds": 45, "volume": 0.7, "calm": True, "language": "de"}


def test_a_choice_that_the_site_file_overrode_stays_gone_when_that_is_changed_back(tmp_path):
    give(staff := handler_of(Host(REFERENCE_SITE, 0), tmp_path), ("volume", 0))
    staff.use(with_settings(volume=0.5))
    staff.use(REFERENCE_SITE)
    assert staff.state()["settings"]["volume"] == 0.7


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("volume", 40), "volume is 40, and should be less than or equal to 1"),
        (("volume", True), "should be a valid number"),
        (("calm", "yes"), "should be a valid boolean"),
        (("language", "xx"), "'en', 'nl', 'de', 'fr' or 'es'"),
        (("round_seconds", 1), "greater than or equal to 10"),
        (("lesson", "maths"), "no lesson 'maths', only 20-minutes, 45-minutes"),
        (("skip",), "no lesson is running"),
        (("session",), "not a length of 10 to 14400 seconds"),
        (("extend_session", 60), "no session is running"),
        (("spectator", 7), "nobody on the field has the circle 7"),
        (("open",), "no opening hours"),
    ],
)
def test_a_wrong_order_is_refused_with_its_cause(tmp_path, command, cause):
    with pytest.raises(Refused, match=cause):
        give(handler_of(Host(REFERENCE_SITE, 0), tmp_path), command)


@pytest.mark.parametrize(("off_for", "goes_on"), [(60, True), (HOUR, False)])
def test_a_lesson_and_a_session_go_on_after_a_short_power_cut(tmp_path, off_for, goes_on):
    staff = handler_of((floor := started()).host, tmp_path)
    give(staff, ("session", 900), ("lesson", "20-MINUTES"), ("skip",), ("skip",), ("skip",))
    for _ in range(25):
        floor.play(1)
        staff.poll()
    staff.finish()
    age_by(tmp_path, off_for)
    before, after = staff.state(), handler_of(Host(REFERENCE_SITE, 1), tmp_path).state()
    if goes_on:
        assert (after["mode"], after["lesson"]["step"]) == ("freeze", 2)
        for part in ("lesson", "session"):
            assert 0 <= after[part]["seconds_left"] - before[part]["seconds_left"] <= 10
    else:
        assert (after["mode"], after["lesson"], after["session"]) == ("classic", None, None)
        assert after["last_lesson"] is None


def test_one_key_goes_through_the_lessons_and_stops_one_that_has_begun(tmp_path):
    own = LessonPlan(name="Year 3", games=({"mode": "ball", "minutes": 2},))
    staff = handler_of((floor := started()).host, tmp_path)
    staff.use(REFERENCE_SITE.model_copy(update={"lessons": (own,)}))
    lessons = [give(staff, ("next_lesson",))["lesson"] for _ in range(5)]
    names = [one and one["name"] for one in lessons]
    assert names == ["Year 3", "20-minutes", "45-minutes", None, "Year 3"]
    floor.play(30)
    answer = give(staff, ("next_lesson",))
    assert (answer["lesson"], answer["last_lesson"]["is_complete"]) == (None, False)
    assert give(staff, ("resume",))["mode"] == "classic"


def test_a_till_cannot_sell_time_twice_or_past_closing(tmp_path):
    staff, _ = without_play(tmp_path, is_open=True)
    staff.follow(Host(REFERENCE_SITE, 0))
    answer = give(staff, ("session", 600), ("extend_session", 600))
    assert answer["session"] == {"seconds": 1200, "seconds_left": 1200}
    with pytest.raises(Refused, match="a session is running, with 20 min left"):
        give(staff, ("session", 600))
    with pytest.raises(Refused, match="closes in 30 min"):
        give(staff, ("extend_session", 601))
    give(staff, ("end_session",), ("lesson", "20-minutes"))
    with pytest.raises(Refused, match="a lesson is running"):
        give(staff, ("session", 600))


def test_while_closed_settings_hold_and_play_is_refused_and_no_old_pause_is_renewed(tmp_path):
    order(handler_of(Host(REFERENCE_SITE, 0), tmp_path), "pause")
    age_by(tmp_path, 5 * HOUR)
    staff, _ = without_play(tmp_path)
    give(staff, ("mode", "paint"), ("calm", True))
    for command in (("pause",), ("lesson", "20-minutes"), ("session", 60), ("help", 1)):
        with pytest.raises(Refused, match="is closed"):
            give(staff, command)
    handler_of(game := Host(REFERENCE_SITE, 0), tmp_path)
    assert pauses_of(game, 0, 1.1) == ["staff", None]
    assert (game.scene.mode, game.scene.choices.calm) == ("paint", True)


def test_opening_acts_at_once_on_a_failing_disk_and_is_stored_later(tmp_path):
    staff, hours = without_play(tmp_path)
    (blocked := tmp_path / ".override.json.new").mkdir()
    give(staff, ("open", 600))
    assert (hours.opening.cause, hours.seconds_until_change) == ("override", 600)
    ticks = count(1)

    def is_stored():
        hours.poll(None, next(ticks), False, False)
        assert hours.opening.cause == "override"
        return read_override(tmp_path / "override.json")

    assert not any(is_stored() for _ in range(5))
    blocked.rmdir()
    assert wait_for(is_stored).until == NOON + timedelta(minutes=10)


def parts(floor):
    status = people_status(floor.host)
    return {one["id"]: one["part"] for one in status["circles"] + status["bystanders"]}


@pytest.mark.parametrize("mode", list(MODES))
def test_a_spectator_has_no_circle_and_does_not_fill_the_field(tmp_path, mode):
    floor = started(players=4, mode=mode, player_limit=4)
    staff = handler_of(floor.host, tmp_path)
    floor.play(5)
    watcher = min(floor.having("tagger"), default=1)
    give(staff, ("spectator", watcher))
    floor.put(5, 6, 2.5)
    floor.play(8)
    assert (floor.scene.phase, floor.scene.turn, floor.scene.bystanders) == ("playing", None, ())
    assert parts(floor) == dict.fromkeys(range(1, 6), "player") | {watcher: "spectator"}
    del floor.tracks[5]
    give(staff, ("player", watcher))
    floor.play()
    assert parts(floor) == dict.fromkeys(range(1, 5), "player")


@pytest.mark.parametrize(
    ("stature", "away", "part"),
    [(1.8, 120, "spectator"), (1.4, 5, "spectator"), (1.4, 40, "player")],
)
def test_a_teacher_stays_a_spectator_and_no_child_inherits_that(tmp_path, stature, away, part):
    staff = handler_of((floor := started()).host, tmp_path)
    floor.put(7, 5, 3, stature)
    floor.play(2)
    give(staff, ("lesson", "20-minutes"), ("spectator", 7))
    floor.tracks.clear()
    floor.play(away)
    floor.put(8, 5.2, 3, stature)
    floor.play(1)
    assert parts(floor) == {8: part}


def test_whoever_stands_at_the_line_is_on_the_map_and_can_be_brought_in(tmp_path):
    staff = handler_of((floor := started()).host, tmp_path)
    floor.put(3, 0.1, 5)
    floor.play(11)
    assert parts(floor)[3] == "spectator"
    give(staff, ("player", 3))
    floor.play()
    assert parts(floor)[3] == "player"


def test_extra_help_follows_the_child_and_is_in_no_scene_but_by_the_size_of_their_sun(tmp_path):
    plain, helped = (in_play(steering=["circles"]) for _ in range(2))
    give(staff := handler_of(helped.host, tmp_path), ("help", 1))
    for floor in (plain, helped):
        floor.play(1)
    assert helped.circle(1).radius > 1.2 * plain.circle(1).radius
    assert replace(helped.circle(1), radius=0) == replace(plain.circle(1), radius=0)
    del helped.tracks[1]
    helped.play(2)
    helped.put(9, 1.2, 1)
    helped.play(1)
    assert [one["id"] for one in people_status(helped.host)["circles"] if one["has_help"]] == [9]
    give(staff, ("no_help", 9))
    assert not any(one["has_help"] for one in people_status(helped.host)["circles"])
