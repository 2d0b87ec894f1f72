"""What holds in every mode, whoever joins or leaves and whatever staff do."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.game.tag.modes import RULES
from appliance.model.modes import TAG_MODES
from appliance.model.tracks import Correction
from appliance.site.game import SteeringSettings
from tests.support.floor import APART, Floor, started

EVERY_PART = tuple(SteeringSettings.model_fields)
ACTS = {
    **{"move": 50, "coast": 6, "vanish": 10, "swap": 4, "lie": 2, "power_up": 10},
    **{"pause": 2, "resume": 8, "mode": 1},
}

every_mode = pytest.mark.parametrize("mode", TAG_MODES)


def wanted_taggers(floor):
    players = len(floor.scene.circles)
    return RULES[floor.scene.mode]().taggers(players) if players >= 2 else 0


def mayhem(floor, seed, crowd):
    """Yields after each tick, with the scene before it and its events."""
    rng = random.Random(seed)
    for act in rng.choices(list(ACTS), list(ACTS.values()), k=60):
        number, other = rng.sample(range(1, crowd + 1), 2)
        place, corrections = (rng.uniform(-0.7, 4), rng.uniform(0.2, 3.5)), []
        if act == "power_up" and floor.scene.power_ups:
            place = floor.scene.power_ups[0].x, floor.scene.power_ups[0].y
        if act == "vanish":
            floor.tracks.pop(number, None)
        elif act == "swap" and {number, other} <= floor.tracks.keys():
            one, two = floor.tracks[number], floor.tracks[other]
            floor.tracks |= {number: two._replace(id=number), other: one._replace(id=other)}
            corrections = [Correction(floor.t, number, other, floor.t - 2)]
        elif act == "pause":
            floor.host.pauses.is_held = True
        elif act == "resume":
            floor.host.pauses.resume()
        elif act == "mode":
            floor.host.mode = rng.choice(list(TAG_MODES))
        else:
            floor.put(number, *place, measured=act != "coast", height=0.2 if act == "lie" else 1.4)
        for tick in range(rng.choice([1, 1, 8, 8, 30, 70])):
            before, known = floor.scene, len(floor.events)
            floor.play(corrections=[] if tick else corrections)
            yield before, floor.events[known:]


def assert_tags_are_fair(before, now, events):
    tags = [event for event in events if event.kind == "tag"]
    assert max(Counter(one for tag in tags for one in tag[3:5]).values(), default=1) == 1
    if any(event.kind == "identities_swapped" for event in events):
        return  # the two scenes give the same ids to other bodies
    was, circles = ({one.id: one for one in scene.circles} for scene in (before, now))
    for tag in tags:
        assert before.phase == "playing"
        assert circles[tag.player].measured
        assert circles[tag.other].measured
        if runner := was.get(tag.player):
            assert runner.role == "runner"
            assert runner.protection <= 0.026  # one tick's worth
            assert runner.shield == 0


@every_mode
@settings(derandomize=True, max_examples=12, deadline=None)
@given(seed=st.integers(0, 10**6), crowd=st.integers(2, 12))
def test_the_rules_hold_through_mayhem_and_play_goes_on_after_it(mode, seed, crowd):
    floor = Floor(seed, EVERY_PART, mode=mode, round_seconds=20, break_seconds=2, player_limit=10)
    right_at = 0.0
    for before, events in mayhem(floor, seed, crowd):
        assert_tags_are_fair(before, floor.scene, events)
        is_unsettled = any(event.kind == "left" for event in events) or not all(
            circle.measured for circle in floor.scene.circles
        )
        is_right = len(floor.having("tagger")) == wanted_taggers(floor)
        if is_right or is_unsettled or floor.scene.phase != "playing":
            right_at = floor.t
        assert floor.t - right_at < 3.11
        ids = {circle.id for circle in floor.scene.circles}
        assert all(a in floor.having("tagger") and b in ids for a, b in floor.scene.arrows)

    floor.tracks = {}
    for number, place in enumerate(APART[:4], 1):
        floor.put(number, *place)
    floor.host.pauses.resume()
    assert_a_tag_can_be_made(floor)


def assert_a_tag_can_be_made(floor):
    tags = len(floor.of_kind("tag"))
    for _ in range(15):
        floor.play(1)
        taggers, runners = floor.having("tagger"), floor.having("runner")
        if floor.scene.phase == "playing" and taggers and runners:
            home = floor.tracks[taggers[0]]
            floor.put(taggers[0], *floor.tracks[runners[0]][1:3])
            floor.play()
            floor.tracks[taggers[0]] = home
        if len(floor.of_kind("tag")) > tags:
            return
    pytest.fail(f"stuck: {floor.scene}")


@every_mode
@settings(derandomize=True, max_examples=10, deadline=None)
@given(seed=st.integers(0, 10**6), players=st.integers(3, 7))
def test_a_jostling_huddle_has_one_tag_for_each_tagger_at_most(mode, seed, players):
    floor, rng = started(seed, players, mode=mode, steering=EVERY_PART), random.Random(seed)
    taggers = len(floor.having("tagger"))
    assert taggers == wanted_taggers(floor)
    for _ in range(200):
        for number in floor.tracks:
            floor.put(number, rng.uniform(3.2, 3.8), rng.uniform(2.7, 3.3))
        floor.play()
    assert 1 <= len(floor.of_kind("tag")) <= taggers


@every_mode
def test_the_same_input_and_seed_give_the_same_game(mode):
    def played(seed):
        floor = Floor(seed, EVERY_PART, mode=mode)
        return list(mayhem(floor, 5, crowd=8))

    assert played(1) == played(1) != played(2)
