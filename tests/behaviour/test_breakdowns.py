from dataclasses import replace

import numpy as np
import pytest

from appliance.behaviour.breakdowns.episodes import find_breakdowns, logged_breakdowns
from appliance.behaviour.breakdowns.live import LiveBreakdowns, load_breakdown_kernels
from appliance.behaviour.roles.temporal import TemporalModel
from appliance.behaviour.roles.ticks import resample
from appliance.model.clips import FROZEN
from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.training.games import Trouble, play_games
from appliance.training.styles import PAPER_LIKE, paper_like
from native.roles.breakdown_features import sum_up_conduct
from native.roles.breakdown_rules import watch_play
from native.roles.cues import chase_cues
from native.roles.filter import filter_roles
from native.roles.motion import velocities
from tests.support.roles import WEIGHTS, clip_of, scenes_of, staged


def watched(clip, activity=None):
    watch = LiveBreakdowns(WEIGHTS)
    return watch, [event for scene in scenes_of(clip) for event in watch.step(scene, [], activity)]


def laps(third_role=0, seconds=20, speed=1.5):
    """A tagger follows a runner round a ring, and a third player stands beside it."""
    rows = []
    for t in np.arange(0, seconds, 0.05):
        for player, turn in ((1, speed * t / 1.5 - 1), (2, speed * t / 1.5)):
            rows.append((t, player, 3 + 1.5 * np.cos(turn), 3 + 1.5 * np.sin(turn), player == 1))
        rows.append((t, 3, 6, 3, third_role))
    return clip_of(rows)


def begun(events):
    return [(event.cause, event.player) for event in events if event.kind == "breakdown_began"]


@pytest.mark.parametrize(
    "kind", ["not_chasing", "cannot_catch", "left_out", "idle", "roles_ignored"]
)
def test_most_staged_breakdowns_are_noticed_in_time(kind):
    noticed = [kind in found for found in staged([paper_like(5)] * 30, 5, 200, Trouble(kind, 12))]
    assert len(noticed) >= 15
    assert np.mean(noticed) >= 0.8  # of few cases; the benchmark has the figure


def test_normal_play_raises_under_one_event_in_ten_minutes():
    clips = play_games([PAPER_LIKE] * 60, 3, 60, seed=201).clips
    assert sum(len(find_breakdowns(clip, WEIGHTS)) for clip in clips) < 6


def test_the_live_watch_agrees_with_the_stored_game():
    (clip,) = play_games([PAPER_LIKE], 3, 30, 202, trouble=Trouble("not_chasing", 8)).clips
    watch, events = watched(clip)
    ending = Event(clip.t[-1], "game_ended", "engine_stopped")
    assert (
        logged_breakdowns(replace(clip, events=(*events, ending)))
        == find_breakdowns(clip, WEIGHTS)
        != []
    )
    offline = TemporalModel(3).advance(resample(clip).ticks)[-3:]
    assert list(watch.p_tagger.values()) == pytest.approx(offline)


def test_a_standing_runner_is_idle_unless_frozen_or_the_group_rests():
    assert begun(watched(laps())[1]) == [("idle", 3)]
    assert begun(watched(laps(FROZEN))[1]) == []
    assert begun(watched(laps(), "standing")[1]) == []


def test_a_quick_tagger_too_cannot_catch_in_the_end():
    (event,) = watched(laps(FROZEN, seconds=50))[1]
    assert (event.cause, event.player, event.t) == ("cannot_catch", 1, pytest.approx(45, abs=0.1))


def test_when_all_stand_it_is_the_tagger_who_does_not_chase():
    assert begun(watched(laps(speed=0, seconds=15))[1]) == [("not_chasing", 1)]
    assert begun(watched(laps(speed=0, seconds=15), "huddling")[1]) == [("roles_ignored", None)]


@pytest.mark.parametrize("is_empty", [False, True])
def test_a_breakdown_ends_when_play_stops(is_empty):
    watch, (began,) = watched(laps())
    *_, last = scenes_of(laps())
    circles = () if is_empty else tuple(replace(one, role="runner") for one in last.circles)
    ended = watch.step(Scene(20.0, circles), [], None)
    assert ended == [Event(20.0, "breakdown_ended", "idle", 3, since=began.t)]
    assert watch.breakdowns == ()


def test_a_breakdown_stays_with_the_body_when_ids_are_put_right():
    watch, _ = watched(laps())
    *_, last = scenes_of(laps())
    circles = tuple(replace(one, id={2: 3, 3: 2}.get(one.id, one.id)) for one in last.circles)
    watch.step(Scene(20.0, circles), [Event(20.0, "identities_swapped", "gyroscopes", 2, 3)], None)
    assert [one[:2] for one in watch.breakdowns] == [("idle", 2)]


def test_ids_may_come_and_go_without_end():
    clip = laps(FROZEN, seconds=35)
    ids = np.where(clip.player == 2, 10 + clip.frame, clip.player)
    watch, events = watched(clip_of(np.column_stack([clip.t, ids, clip.xy, ids == 0]).tolist()))
    assert events == []
    assert max(watch.p_tagger, key=watch.p_tagger.get) == 0


def test_loading_leaves_nothing_to_compile_in_play():
    load_breakdown_kernels(WEIGHTS)
    watched(laps(seconds=1))
    kernels = velocities, chase_cues, filter_roles, sum_up_conduct, watch_play
    assert [len(one.signatures) for one in kernels] == [1] * 5


def test_tracking_noise_does_not_hide_an_idle_runner():
    styles = [paper_like(5)._replace(jitter=0.07)] * 20
    assert np.mean(["idle" in found for found in staged(styles, 5, 203, Trouble("idle", 12))]) > 0.8


def test_runners_who_stand_whenever_they_are_safe_are_not_idle():
    style = paper_like(8)._replace(width=10.0, roaming=0.0, wary=2.0)
    clips = play_games([style] * 10, 8, 120, seed=204).clips
    assert sum(one.what == "idle" for clip in clips for one in find_breakdowns(clip, WEIGHTS)) <= 2
