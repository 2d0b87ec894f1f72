import math

import numpy as np
import pytest

from appliance.model.assessment import Breakdown, PlayAssessment
from appliance.model.events import TROUBLES
from appliance.simulation.players import MIXED_AGES
from appliance.site.game import UNSTEERED, SteeringSettings
from tests.support.floor import REACH, Floor, in_play
from tests.support.steered import evenness, fairness, tag_pace

RADIUS = REACH / 2


def trouble(floor, kind, player):
    floor.assessment = PlayAssessment(None, (Breakdown(kind, player, floor.t),))


def test_switched_off_nothing_is_steered():
    floor = in_play()
    trouble(floor, "left_out", 2)
    known, before = len(floor.events), floor.scene
    floor.play(70)
    assert (floor.events[known:], floor.scene.circles) == ([], before.circles)
    assert (floor.scene.arrows, floor.scene.power_ups, floor.scene.pace) == ((), (), 0)


def test_a_struggling_taggers_circle_grows_gently_and_the_untagged_get_a_handicap():
    floor, radii = in_play(steering=["circles"]), []
    for _ in range(200):
        floor.play()
        radii.append(floor.circle(1).radius)
    assert radii[-1] > 2 * RADIUS
    assert 0 <= np.diff(radii).min() <= np.diff(radii).max() < 0.021
    assert floor.circle(2).radius > 1.2 * RADIUS
    assert {(1, "long_spell"), (2, "strong_runner")} <= {
        (event.player, event.cause) for event in floor.of_kind("circle_grown")
    }
    floor.put(1, 3, 1)
    assert floor.play(1) == 2
    assert 0.7 * RADIUS < floor.circle(1).radius < RADIUS
    assert floor.causes("circle_shrunk")[0] == "often_tagger"


def test_circles_leave_room_on_a_full_field():
    floor = in_play(steering=["circles"])
    for number in range(4, 21):
        floor.put(number, 4 + number % 3, 3 + number / 10)
    floor.play(10)
    assert math.pi * RADIUS**2 < math.pi * floor.circle(1).radius ** 2 < 0.5 * 7 * 6 / 20


def test_a_tagger_who_cannot_catch_is_helped_at_once():
    floor = in_play(steering=["circles"])
    trouble(floor, "cannot_catch", 1)
    floor.play(1.5)
    assert (floor.circle(1).radius > 2 * RADIUS, floor.causes("circle_grown")[0]) == (
        True,
        "cannot_catch",
    )


def test_nobody_stays_tagger_for_long_even_if_their_track_is_lost():
    floor = in_play(steering=["handover"])
    floor.play(9)
    del floor.tracks[1]
    floor.put(9, 1.2, 1)
    assert floor.play(4) == 9
    assert floor.play(1) in (2, 3)
    assert floor.events[-3].cause == "long_spell"
    assert floor.circle(9).protection > 0


@pytest.mark.parametrize("moving", [2, 3])
def test_the_role_is_not_handed_to_someone_who_stands_by(moving):
    floor = in_play(steering=["handover"])
    floor.put(moving, *floor.tracks[moving][1:3], velocity=(1, 0))
    assert floor.play(14) == moving


def test_an_arrow_points_to_whoever_is_not_chased_until_the_tagger_tires():
    floor = in_play(steering=["arrows"])
    floor.put(1, 1, 1, velocity=(2, 0))  # after player 2
    floor.play(3)
    assert (floor.scene.arrows, floor.causes("arrow")) == (((1, 3),), ["rarely_chased"])
    floor.play(2.5)
    assert floor.scene.arrows == ()


def test_an_arrow_gives_its_runner_a_rest():
    floor = in_play(steering=["arrows"])
    trouble(floor, "left_out", 2)
    floor.play(20)
    first, second = floor.of_kind("arrow")
    assert second.t - first.t == pytest.approx(13, abs=0.1)


@pytest.mark.parametrize(("kind", "player"), [("left_out", 2), ("not_chasing", 1)])
def test_a_breakdown_brings_an_arrow(kind, player):
    floor = in_play(steering=["arrows"])
    trouble(floor, kind, player)
    floor.play()
    assert (floor.scene.arrows, floor.causes("arrow")) == (((1, 2),), [kind])


def test_power_ups_lie_away_from_the_edges_and_near_an_idle_player():
    floor, placed = in_play(steering=["power_ups"]), set()
    floor.put(2, 4, 1, velocity=(1, 0))
    for _ in range(100):
        floor.play(1)
        placed |= set(floor.scene.power_ups)
    assert len(placed) >= 8
    assert {one[2:4] for one in floor.of_kind("power_up_placed")} == {("idle", 3)}
    assert all(1.4 <= one.x <= 5.6 and 1.2 <= one.y <= 4.8 for one in placed)
    assert np.median([math.dist((one.x, one.y), (1, 5)) for one in placed]) < 2.5


def test_with_nobody_idle_a_power_up_lies_between_the_players():
    floor = in_play(players=2, steering=["power_ups"])
    floor.put(2, 6, 5, velocity=(1, 0))
    floor.play(10)
    [one] = floor.scene.power_ups
    assert math.dist((one.x, one.y), (3.5, 3)) < 1
    assert floor.causes("power_up_placed") == ["gathering"]


def taken(kind, taker):
    floor = in_play(steering=["power_ups"])
    for number, corner in enumerate([(0.4, 0.4), (6.6, 0.4), (0.4, 5.6)], 1):
        floor.put(number, *corner, velocity=(1, 0))
    while not (lying := [one for one in floor.scene.power_ups if one.kind == kind]):
        floor.play(1)
    floor.jump(taker, lying[0].x, lying[0].y)
    floor.play()
    return floor


@pytest.mark.parametrize(
    ("kind", "taker", "scale"),
    [("bigger", 1, 1.5), ("smaller", 2, 0.75), ("bigger", 2, 1), ("smaller", 1, 1)],
)
def test_a_power_up_resizes_whom_it_helps_for_a_while(kind, taker, scale):
    floor = taken(kind, taker)
    floor.play(1)
    assert floor.circle(taker).radius == pytest.approx(scale * RADIUS)
    floor.play(8)
    assert floor.circle(taker).radius == pytest.approx(RADIUS)


def test_a_shield_holds_for_five_seconds():
    floor = taken("shield", 2)
    assert floor.scene.moments[-1].kind == "power_up"
    floor.put(1, *floor.tracks[2][1:3])
    assert floor.play(2.5) == 1
    assert floor.circle(2).shield == pytest.approx(0.5)
    assert floor.play(2.6) == 2


@pytest.mark.parametrize(("speed", "activity"), [(0, None), (1, "huddling")])
def test_the_pace_rises_while_the_group_stands_about(speed, activity):
    floor = in_play(steering=["pace"])

    def carry_on(speed, activity):
        floor.assessment = PlayAssessment(activity)
        for number, track in floor.tracks.items():
            floor.put(number, *track[1:3], velocity=(speed, 0))
        floor.play(9)
        return floor.scene.pace, floor.circle(1).radius

    assert carry_on(speed, activity) == (1, pytest.approx(1.5 * RADIUS))
    assert carry_on(1, "chasing") == (0, pytest.approx(RADIUS))
    assert floor.causes("pace_raised") == [activity or "slow"]
    assert floor.causes("pace_settled") == ["moving"]


def test_an_escape_and_a_tag_glow_and_a_long_run_sparkles_unless_it_is_spent_standing():
    floor = in_play(steering=["stories"])
    for x in (2, 4):
        floor.put(2, x, 1, velocity=(1, 0))
        floor.play()
    assert (floor.circle(2).glow, floor.causes("glow")) == (1, ["escape"])
    floor.play(41)
    assert [(one.glow, one.streak) for one in floor.scene.circles] == [(0, 0), (0, 1), (0, 0)]
    floor.put(2, 1.5, 1)
    floor.play()
    assert [(one.glow, one.streak) for one in floor.scene.circles] == [(1, 0), (0, 0), (0, 0)]


def test_staff_are_told_once_of_a_breakdown_that_lasts_or_keeps_coming_back():
    floor = in_play(steering=["notice"])
    for player, seconds, is_told in ((1, 40, 0), (0, 10, 0), (2, 24, 0), (3, 5, 1), (0, 29, 1)):
        floor.assessment = PlayAssessment(
            None, (Breakdown("not_chasing", player, floor.t),) * bool(player)
        )
        floor.play(seconds)
        assert [one.detail for one in floor.host.game.faults] == [TROUBLES["not_chasing"]] * is_told
    floor.play(2)
    assert not floor.host.game.faults
    assert floor.causes("staff_told") == ["not_chasing"]


def test_steering_makes_a_game_of_unequal_players_fairer():
    """One short game. The benchmark holds the mean of twenty long ones to the targets."""
    off, on = (
        fairness(steering, 8, seed=2, seconds=120, cast=MIXED_AGES)
        for steering in (UNSTEERED, SteeringSettings(handover=False))
    )
    assert on.spread < 0.75 * off.spread
    assert on.longest_spell < 0.75 * off.longest_spell
    assert on.least_chased > 1.5 * off.least_chased


def test_a_slow_child_is_tagger_no_more_than_others_and_joins_in():
    game = evenness(13, slow=1, seed=1, seconds=180)
    assert game.as_tagger <= 1.5 and game.longest_spell <= 15
    assert game.tags > 0.5 and game.chased > 0.5
    assert evenness(13, slow=1, seed=1, seconds=40, steering=UNSTEERED).as_tagger > 4


@pytest.mark.parametrize(
    ("count", "mode"), [(2, "classic"), (2, "freeze"), (21, "several"), (21, "freeze")]
)
def test_nobody_is_in_a_tag_more_often_than_every_four_seconds(count, mode):
    busiest, _ = tag_pace(count, seed=1, seconds=40, mode=mode)
    assert 4 <= busiest < 20


def test_circles_shrink_as_the_field_fills_but_still_touch_before_bodies():
    floor, radii = Floor(steering=["circles"], countdown=10), []
    for count in (8, 13, 21):
        for number in range(count):
            floor.put(number, 1 + number % 6, 1 + number // 6)
        floor.play(1)
        radii.append(max(circle.radius for circle in floor.scene.circles))
    assert radii == pytest.approx([RADIUS, 0.38, 0.3], abs=0.01)
