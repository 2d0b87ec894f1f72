import pytest

from appliance.model.tracks import Correction
from tests.support.floor import REACH, Floor, in_play, started


@pytest.fixture
def floor():
    return in_play()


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
    floor.put(2, 2.5, 1)
    assert floor.play(1) == 2
    assert floor.circle(1).protection == pytest.approx(0.5)
    floor.put(2, 1.5, 1)
    assert floor.play(0.95) == 2
    assert floor.play(0.1) == 1


def test_a_huddle_has_one_tag_but_clinging_to_the_tagger_is_no_refuge(floor):
    floor.put(2, 1.5, 1)
    floor.jump(3, 2.2, 1)
    assert floor.play(10) == 2
    for step in range(1, 12):
        floor.put(2, 1.5, 1 + step / 10)
        floor.put(3, 2.2, 1 + step / 10)
        floor.play()
    assert [tag.player for tag in floor.of_kind("tag")] == [2, 3]


def test_a_countdown_shows_the_tagger_and_allows_no_tag():
    floor = Floor()
    floor.put(1, 1, 1)
    floor.play(5)
    assert (floor.scene.phase, floor.scene.seconds_left) == ("idle", None)
    floor.put(2, 3, 1)
    assert floor.play(1.55)
    assert (floor.scene.phase, floor.scene.seconds_left) == ("countdown", pytest.approx(1.5))
    for x in (1.5, 3):
        floor.put(2, x, 1)
        floor.play(0.8)
    assert (floor.scene.phase, floor.of_kind("tag")) == ("playing", [])
    assert len(floor.of_kind("round_started")) == 1


def test_a_tag_is_a_moment_that_stays_for_a_second(floor):
    floor.put(2, 1.5, 1)
    floor.play(0.95)
    assert [(one.kind, one.x, one.y) for one in floor.scene.moments] == [("tag", 1.25, 1)]
    floor.play(0.15)
    assert not floor.scene.moments


def test_a_newcomer_is_protected_but_stepping_out_and_in_earns_nothing(floor):
    floor.put(9, 1.5, 1)
    assert floor.play(1.95) == 1
    floor.put(9, -1, 1)
    floor.play(3)
    floor.put(9, 0.4, 1)
    assert floor.play() == 9
    floor.put(8, 5, 5)
    floor.play()
    assert floor.circle(8).protection == 1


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
    assert [one.cause for one in floor.events[-2:]] == ["tagger_lost", "tagger"]


def test_people_at_the_edge_watch_and_so_does_a_player_who_stays_there(floor):
    floor.put(1, 0.1, 1)
    floor.put(7, 0.25, 1.5)
    floor.put(3, 0.1, 5, velocity=(0, 1))
    assert floor.play(9) == 1
    assert floor.having("runner") == [2, 3]
    assert floor.play(4.1) in (2, 3)
    assert (floor.causes("left"), len(floor.scene.circles)) == (["watching"], 2)
    floor.put(1, 0.4, 1)
    floor.play()
    assert 1 in floor.having("runner")


def test_alone_there_is_a_spark_to_chase_and_an_empty_field_ends_the_game(floor):
    del floor.tracks[2], floor.tracks[3]
    assert floor.play(3.1) is None
    spark = floor.scene.spark
    floor.put(1, *spark)
    floor.play()
    assert floor.scene.spark not in (None, spark)
    floor.tracks.clear()
    floor.play(11)
    assert [event.kind for event in floor.events[-3:]] == ["spark_caught", "left", "game_ended"]
    assert floor.scene.spark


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
