import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.game.classic import ClassicTag
from appliance.site import REFERENCE_SITE
from appliance.tracks import Correction, Track

REACH = 2 * REFERENCE_SITE.game.radius


class Floor:
    """Players stand where they were last put."""

    def __init__(self, seed=0):
        self.game, self.tick, self.events = ClassicTag(REFERENCE_SITE, seed), 0, []
        self.tracks = {}

    def put(self, number, x, y, stature=1.4, measured=True):
        self.tracks[number] = Track(number, x, y, 0.0, 0.0, stature, measured)

    def play(self, seconds=0.05, corrections=()):
        for _ in range(round(seconds / 0.05)):
            self.tick += 1
            self.events += self.game.step(self.t, self.tracks.values(), corrections)
        return self.tagger

    @property
    def t(self):
        return self.tick * 0.05

    @property
    def tagger(self):
        taggers = [circle.id for circle in self.game.scene.circles if circle.role == "tagger"]
        assert len(taggers) <= 1
        return taggers[0] if taggers else None

    def of_kind(self, kind):
        return [event for event in self.events if event.kind == kind]


def started(seed):
    floor = Floor(seed)
    for number, place in enumerate([(1, 1), (4, 1), (1, 5)], 1):
        floor.put(number, *place)
        floor.play()
    floor.play(2)
    return floor


@pytest.fixture
def floor():
    """Player 1, at (1, 1), is the tagger."""
    return next(floor for seed in range(50) if (floor := started(seed)).tagger == 1)


def test_the_first_tagger_is_drawn_from_everyone_and_repeats_with_the_seed():
    draws = [started(seed).tagger for seed in range(30)]
    assert set(draws) == {1, 2, 3}
    assert draws == [started(seed).tagger for seed in range(30)]


def test_circles_tag_when_they_touch_and_not_before(floor):
    floor.put(2, 1 + REACH + 0.01, 1)
    assert floor.play(1) == 1
    floor.put(2, 1 + REACH - 0.01, 1)
    assert floor.play() == 2
    [tag] = floor.of_kind("tag")
    assert (tag.player, tag.other, tag.cause) == (2, 1, "circles_touched")


@pytest.mark.parametrize(("miss", "tagger"), [(-0.02, 2), (0.02, 1)])
def test_a_graze_between_two_ticks_counts(floor, miss, tagger):
    floor.put(2, 1.4, 1 + REACH + miss)
    assert floor.play() == 1
    floor.put(2, 0.6, 1 + REACH + miss)
    assert floor.play() == tagger


def test_the_former_tagger_is_protected_for_two_seconds(floor):
    floor.put(2, 1.5, 1)
    floor.play()
    assert floor.play(1) == 2
    assert floor.game.scene.circles[0].protection == pytest.approx(0.5)
    assert floor.play(0.95) == 2
    assert floor.play(0.1) == 1


def test_the_role_does_not_flicker_through_a_huddle(floor):
    floor.put(2, 1.5, 1)
    floor.put(3, 2.2, 1)
    assert floor.play(0.45) == 2


@pytest.mark.parametrize("coasting", [1, 2])
def test_a_coasting_track_neither_tags_nor_is_tagged(floor, coasting):
    floor.put(1, 1, 1, measured=coasting != 1)
    floor.put(2, 1.2, 1, measured=coasting != 2)
    assert floor.play(0.5) == 1
    floor.put(1, 1, 1)
    floor.put(2, 3, 1)
    assert floor.play() == 1  # nor along the way from a guessed position


def test_stepping_out_and_back_does_not_shed_the_role(floor):
    floor.put(1, -0.2, 1)
    assert floor.play() == 1
    floor.put(1, -0.5, 1)
    assert floor.play(2.9) is None
    floor.put(1, 0.1, 3)
    assert floor.play() == 1


@pytest.mark.parametrize(
    ("x", "stature", "tagger"), [(1.8, 1.45, 9), (1.8, 1.8, None), (6.5, 1.4, None)]
)
def test_a_lost_tagger_is_known_again_by_height_and_place(floor, x, stature, tagger):
    del floor.tracks[1]
    floor.put(2, 1.2, 2.2)  # as tall and as near, but known to be someone else
    floor.play(1)
    floor.put(9, x, 1, stature)
    assert floor.play() == tagger


def test_after_three_seconds_the_role_passes_on(floor):
    del floor.tracks[1]
    assert floor.play(3) is None
    assert floor.play(0.1) in (2, 3)
    assert floor.events[-1].cause == "tagger_lost"


def test_people_beside_the_field_do_not_play(floor):
    floor.put(1, 0.1, 1)
    floor.put(7, -0.1, 1)
    assert floor.play(1) == 1
    assert len(floor.game.scene.circles) == 3


def test_alone_there_is_a_spark_to_chase_and_an_empty_field_ends_the_game(floor):
    del floor.tracks[2], floor.tracks[3]
    assert floor.play(3.1) is None
    spark = floor.game.scene.spark
    floor.put(1, *spark)
    floor.play()
    assert floor.game.scene.spark not in (None, spark)
    floor.tracks.clear()
    floor.play(11)
    assert [event.kind for event in floor.events[-3:]] == ["spark_caught", "left", "game_ended"]
    assert floor.game.scene.spark


def exchange(floor, one, other, since):
    a, b = floor.tracks[one], floor.tracks[other]
    floor.put(one, b.x, b.y)
    floor.put(other, a.x, a.y)
    return floor.play(corrections=[Correction(floor.t, one, other, since)])


def test_a_correction_gives_the_role_back_and_tags_nobody_on_the_way(floor):
    floor.put(3, 2.5, 1)
    floor.play(3)
    assert exchange(floor, 1, 2, since=floor.t - 2) == 1
    assert floor.play(1) == 1
    assert len(floor.of_kind("identities_swapped")) == 1
    assert not floor.of_kind("tag_flagged")


def test_a_tag_made_while_ids_were_confused_stands_and_is_flagged(floor):
    confused_at = floor.t
    floor.put(2, 1.5, 1)
    floor.play(1)
    assert exchange(floor, 2, 3, since=confused_at) == 3  # the same body as before
    [flag], [tag] = floor.of_kind("tag_flagged"), floor.of_kind("tag")
    assert flag.since == tag.t


moves = st.tuples(
    st.integers(1, 5), st.floats(-1, 3), st.floats(0, 2), st.sampled_from([True, True, False, None])
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(moves, st.sampled_from([0.05, 0.4, 2])), max_size=30))
def test_whoever_comes_and_goes_the_game_recovers_and_protection_holds(script):
    floor = Floor()
    for (number, x, y, measured), seconds in script:
        floor.put(number, x, y, measured=bool(measured))
        if measured is None:
            del floor.tracks[number]
        floor.play(seconds)
    floor.put(1, 5, 5)
    floor.put(2, 6.5, 1)
    assert floor.play(4.2) is not None
    freed = {}
    for event in floor.events:
        if event.kind in ("left", "tagger_chosen"):
            freed.pop(event.player, None)
        elif event.kind == "tag":
            assert event.t > freed.get(event.player, -9) + 1.999
            freed[event.other] = event.t
