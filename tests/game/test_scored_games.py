"""The games with a score: what holds in each of them, and each one's own rules."""

import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.model.modes import BUILT_IN, TAG_MODES
from appliance.model.scene import TEAMS, Area, honeycomb
from appliance.model.tracks import Correction
from appliance.simulation.players import MIXED_AGES
from appliance.site.lessons import lessons_on_offer
from tests.support.floor import APART, Floor
from tests.support.scored import played

SCORED = [mode for mode in BUILT_IN if mode not in TAG_MODES]
ACTS = {"move": 40, "fetch": 20, "coast": 5, "vanish": 14, "swap": 4, "pause": 2, "resume": 8}
ACTS |= {"darken": 2, "leave": 1}
AREAS = Area(0, 0, 7, 6), Area(3.5, 0, 3.5, 6), Area(0, 0, 1, 1), Area(0, 2, 7, 1.5)

every_game = pytest.mark.parametrize("mode", SCORED)


def begun(mode, players=4, seed=0, **game):
    floor = Floor(seed, mode=mode, **{"countdown": 1, "helpers": False, **game})
    for number, place in enumerate(APART[:players], 1):
        floor.put(number, *place)
    floor.play(4.2)
    assert floor.scene.phase == "playing"
    return floor


def shapes(floor, kind, **wanted):
    found = (one for one in floor.scene.shapes if one.kind == kind)
    return [one for one in found if all(getattr(one, k) == v for k, v in wanted.items())]


def sizes(floor):
    teams = Counter(one.team for one in floor.scene.circles)
    return sorted(teams[team] for team in TEAMS)


def mayhem(floor, seed, crowd):
    """Yields after each tick."""
    rng = random.Random(seed)
    for act in rng.choices(list(ACTS), list(ACTS.values()), k=50):
        number, other = rng.sample(range(1, crowd + 1), 2)
        place, corrections = (rng.uniform(-0.7, 7), rng.uniform(0.2, 6)), []
        if act == "fetch" and floor.scene.shapes:
            shape = rng.choice(floor.scene.shapes)
            owners = (one.id for one in floor.scene.circles if one.look == shape.owner)
            number, place = next(owners, number), (shape.x + rng.uniform(-0.3, 0.3), shape.y)
        if act == "vanish":
            floor.tracks.pop(number, None)
        elif act == "leave":
            floor.tracks = {}
        elif act == "swap" and {number, other} <= floor.tracks.keys():
            one, two = floor.tracks[number], floor.tracks[other]
            floor.tracks |= {number: two._replace(id=number), other: one._replace(id=other)}
            corrections = [Correction(floor.t, number, other, floor.t - 2)]
        elif act == "pause":
            floor.host.pauses.is_held = True
        elif act == "resume":
            floor.host.pauses.resume()
        elif act == "darken":
            floor.host.area = rng.choice(AREAS)
        else:
            floor.put(number, *place, measured=act != "coast", velocity=(rng.uniform(-2, 2), 0))
        for tick in range(rng.choice([1, 1, 8, 8, 30, 70])):
            floor.play(corrections=[] if tick else corrections)
            yield floor.scene


@every_game
@settings(derandomize=True, max_examples=5, deadline=None)
@given(seed=st.integers(0, 10**6), crowd=st.integers(2, 14))
def test_whoever_joins_or_leaves_it_starts_and_ends_and_keeps_to_the_lit_floor(mode, seed, crowd):
    floor = Floor(seed, mode=mode, round_seconds=12, countdown=1, break_seconds=2, player_limit=10)
    even_at = 0.0
    for scene in mayhem(floor, seed, crowd):
        assert not floor.host.faults
        area, before = floor.host.area, floor.events[-1:]
        has_just_begun = before and before[0].t == scene.t and "round" in before[0].kind
        for shape in scene.shapes if scene.circles and not has_just_begun else ():
            assert shape.kind == "ground" or area.contains(shape.x, shape.y, -0.1), shape
        few, many = sizes(floor)
        if scene.phase == "playing" and many:
            assert few + many == len(scene.circles)
        even_at = scene.t if many - few < 2 or scene.phase != "playing" else even_at
        assert scene.t - even_at < 3.5

    floor.tracks, floor.host.area = {}, AREAS[0]
    for number, place in enumerate(APART[:4], 1):
        floor.put(number, *place)
    floor.host.pauses.resume()
    known, since = len(floor.events), floor.t
    while not has_whole_round(floor.events[known:]):
        floor.play(1)
        assert floor.t - since < 60, f"stuck: {floor.scene}"
    assert len(floor.of_kind("result")) <= len(floor.of_kind("round_ended"))


def has_whole_round(events):
    kinds = [event.kind for event in events]
    return "round_started" in kinds and "result" in kinds[kinds.index("round_started") :]


@every_game
def test_the_same_input_and_seed_give_the_same_game(mode):
    def game(seed):
        floor = begun(mode, 7, seed)
        return list(mayhem(floor, 5, crowd=8)), floor.events

    assert game(1) == game(1) != game(2)


@every_game
def test_simulated_children_score_and_so_does_a_slow_one(mode):
    cast = MIXED_AGES._replace(slow=1)
    (round_,) = played(mode, 6, 1, 24.2, cast, round_seconds=20, countdown=1).rounds[:1]
    assert round_.points.total() >= 2
    assert round_.points[1] >= 2 or mode not in ("gather", "statues")


@every_game
def test_a_pause_holds_the_game_and_the_ending_is_shown_and_logged(mode):
    floor = begun(mode, round_seconds=10)
    floor.play(3)
    before, floor.host.pauses.is_held = floor.scene, True
    floor.play(30)
    assert (floor.scene.shapes, floor.scene.has_music) == ((), False)
    floor.host.pauses.resume()
    floor.play(1.1)
    assert floor.scene.seconds_left == pytest.approx(before.seconds_left, abs=0.2)
    assert len(floor.scene.shapes) == len(before.shapes)
    floor.play(8)
    (result,) = floor.of_kind("result")
    assert floor.scene.phase == "round_over"
    assert (result.cause, result.other) == (floor.scene.score.ending, sum(floor.scene.score.points))


def test_teams_share_out_the_fast_and_stay_even_as_children_leave():
    floor = Floor(mode="paint", helpers=False)
    for number, speed in enumerate((4, 3.8, 2, 1.9, 1, 0.9), 1):
        floor.put(number, *APART[number - 1], velocity=(speed, 0))
    floor.play(7)
    teams = {one.id: one.team for one in floor.scene.circles}
    assert all(teams[number] != teams[number + 1] for number in (1, 3, 5))
    assert {event.player: event.cause for event in floor.of_kind("team_joined")} == teams
    lost = floor.tracks.pop(6)
    floor.play(1)
    floor.tracks[16] = lost._replace(id=16)
    floor.play(1)
    assert floor.circle(16).team == teams[6]
    for number in [number for number in range(1, 5) if teams[number] == teams[1]]:
        del floor.tracks[number]
    floor.play(2)
    assert sizes(floor) == [1, 3]
    floor.play(1.2)
    assert sizes(floor) == [2, 2]


def test_a_star_is_only_for_its_owner_and_enough_of_them_end_the_round():
    floor = begun("gather", 2, round_seconds=20)
    floor.play(0.5)
    (star,) = shapes(floor, "icon", owner=floor.circle(1).look)
    floor.put(2, star.x, star.y)
    floor.play(0.5)
    assert star in floor.scene.shapes and not any(e.player == 1 for e in floor.of_kind("score"))
    while floor.scene.phase == "playing":
        for star in shapes(floor, "icon"):
            floor.put(star.owner + 1, star.x, star.y)
        floor.play(0.2)
    assert floor.causes("round_ended") == floor.causes("result") == ["goal_reached"]
    assert [event.other for event in floor.of_kind("score")][:3] == [1, 2, 3]


@pytest.mark.parametrize(
    ("other", "speed", "paints"), [(6.0, 1.0, True), (3.9, 1.0, False), (6.0, 4.0, False)]
)
def test_a_circle_paints_only_at_a_jog_and_apart_from_others(other, speed, paints):
    floor = begun("paint", 2)
    floor.put(1, 0.4, 0.4, velocity=(speed, 0))
    floor.play(1)
    floor.put(1, 3.5, 3, velocity=(speed, 0))
    floor.put(2, other, 3)
    floor.play(1.1)
    tiles, circle = floor.scene.tiles, floor.circle(1)
    places = honeycomb(tiles.area, tiles.size)
    under = {one for at, one in zip(places, tiles.colours, strict=True) if abs(at - 3.5 - 3j) < 0.3}
    assert under == {circle.team if paints else None}
    assert circle.protection == (not paints)
    assert not paints or floor.scene.score.points[TEAMS.index(circle.team)] >= 1


def test_a_ball_moves_only_for_its_owner_and_scores_for_the_goals_colour():
    floor = begun("ball", 2)
    floor.play(1)
    (ball,) = shapes(floor, "disc")
    floor.put(2 - ball.owner, ball.x - 0.3, ball.y)
    floor.play(0.5)
    assert shapes(floor, "disc") == [ball]
    (goal,) = shapes(floor, "box", colour="orange")
    while not floor.of_kind("score"):
        (ball,) = shapes(floor, "disc")
        way = complex(goal.x - ball.x, goal.y - ball.y)
        behind = complex(ball.x, ball.y) - 0.5 * way / abs(way)
        floor.put(ball.owner + 1, behind.real, behind.imag)
        floor.put(2 - ball.owner, 0.5, 0.5)
        floor.play(0.1)
        assert floor.t < 20
    assert floor.scene.score.points == (0, 1)
    assert [moment.kind for moment in floor.scene.moments] == ["goal"]


def test_islands_have_a_dot_for_each_child_and_score_when_they_are_full():
    def dots():
        return [one for one in floor.scene.shapes if one.is_bright and one.kind != "ring"]

    floor = begun("islands", 6)
    assert len(dots()) == 6
    del floor.tracks[6]
    floor.play(2)
    assert len(dots()) == 5
    for number, dot in enumerate(dots(), 1):
        floor.put(number, dot.x, dot.y)
    floor.play(2)
    assert floor.scene.score.points == (5,)
    assert shapes(floor, "ground", colour="blue")


def test_a_statue_must_have_danced_and_nothing_shows_who_wobbled():
    floor = begun("statues", 3)
    floor.put(1, 2, 2)
    floor.put(2, 5, 2)
    while floor.scene.has_music:
        floor.play()
    floor.put(1, 2.5, 2)  # while there is still time to stop
    floor.play(2.5)
    floor.put(2, 5.5, 2)
    before = floor.scene.shapes
    floor.play(1)
    assert floor.scene.shapes == before and not floor.scene.moments
    floor.play(2.5)
    assert [event.player for event in floor.of_kind("score")] == [1]
    assert floor.causes("music") == ["on", "off", "on"]


def test_the_teachers_card_names_the_shipped_lessons_games():
    card = (Path(__file__).parents[2] / "docs/card.html").read_text()
    for lesson in lessons_on_offer(()).values():
        assert ", ".join(BUILT_IN[game.mode] for game in lesson.games) in card
