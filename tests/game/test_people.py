"""What the host gives every game: looks that stay, abilities, helpers and turns."""

import math

import pytest

from appliance.model.scene import LOOKS, Turn
from appliance.model.tracks import Correction
from appliance.site.game import UNSTEERED
from tests.support.floor import Floor, in_play, started
from tests.support.steered import turn_taking


def looks(floor):
    return {circle.id: circle.look for circle in floor.scene.circles}


def test_a_class_has_as_many_looks_which_last_through_modes_and_a_swap_of_ids():
    floor = Floor(player_limit=LOOKS)
    for number in range(LOOKS):
        floor.put(number, 0.8 + number % 6, 0.8 + number // 6)
    floor.play(4)
    before, floor.host.mode = looks(floor), "freeze"
    floor.play(4)
    assert looks(floor) == before and set(before.values()) == set(range(LOOKS))
    one, other = floor.tracks[1], floor.tracks[2]
    floor.tracks |= {1: other._replace(id=1), 2: one._replace(id=2)}
    floor.play(corrections=[Correction(floor.t, 1, 2, floor.t - 1)])
    assert looks(floor) == before | {1: before[2], 2: before[1]}


@pytest.mark.parametrize(
    ("number", "x", "stature", "is_kept"),
    [(2, 6, 1.4, True), (9, 4.8, 1.43, True), (9, 4.8, 1.7, False), (9, 0.5, 1.4, False)],
    ids=["the same id", "a new id", "someone taller", "someone elsewhere"],
)
def test_a_look_survives_a_loss_of_tracking_and_goes_to_nobody_else(number, x, stature, is_kept):
    floor = in_play()
    look = looks(floor)[2]
    del floor.tracks[2]
    floor.play(3)
    floor.put(number, x, 1.5, stature)
    floor.play()
    assert (looks(floor)[number] == look) == is_kept


def test_a_look_passes_to_a_track_that_began_while_the_lost_one_coasted():
    floor = in_play()
    look = looks(floor)[2]
    floor.put(2, 4, 1, measured=False)
    floor.play(0.3)
    floor.put(9, 4.3, 1)
    floor.play(0.4)
    del floor.tracks[2]
    floor.play()
    assert looks(floor)[9] == look
    floor.put(2, 5, 3)  # the tracker gives the old id to someone after all
    floor.play()
    assert len(set(looks(floor).values())) == 4


def walk(floor, seconds, apart, statures, speed=0.6):
    """Players 2 and 3 go side by side from x = 2."""
    for tick in range(round(20 * seconds)):
        for number, y, stature in zip((2, 3), (3, 3 + apart(tick / 20)), statures, strict=True):
            floor.put(number, 2 + speed * tick / 20, y, stature, velocity=(speed, 0))
        floor.play()


@pytest.mark.parametrize(
    ("statures", "players", "seconds"), [((1.1, 1.75), 1, 3.5), ((1.3, 1.35), 4, 6.5)]
)
def test_a_helper_and_a_child_are_one_player_until_they_part(statures, players, seconds):
    floor = started(players=players)
    floor.put(1, 1, 1)
    floor.put(4, 1, 5)
    walk(floor, seconds, lambda t: 0.7, statures)
    [helper] = floor.scene.bystanders
    assert (helper.id, helper.helps, helper.look) == (3, 2, looks(floor)[2])
    assert (sorted(looks(floor)), floor.causes("left")) == ([1, 2, 4], ["helping"])

    floor.play(4)
    floor.jump(1, floor.tracks[3].x, 4.4)  # and so both touch the helper, and not the child
    floor.jump(4, floor.tracks[3].x + 0.9, 3.9)
    floor.play(1)
    assert len(floor.scene.bystanders) == 1
    assert not any({2, 3} & {tag.player, tag.other} for tag in floor.of_kind("tag"))

    floor.put(3, 1, 1, statures[1])
    floor.play(0.6)
    assert len(set(looks(floor).values())) == 4


@pytest.mark.parametrize(
    ("apart", "speed", "options"),
    [
        (lambda t: 0.7, 0.0, {}),
        (lambda t: 1.3, 0.6, {}),
        (lambda t: 0.75 + 0.3 * math.sin(3 * t), 0.6, {}),
        (lambda t: 0.7, 0.6, {"helpers": False}),
    ],
    ids=["standing", "out of reach", "weaving", "switched off"],
)
def test_others_who_are_near_each_other_stay_two_players(apart, speed, options):
    floor = in_play(players=4, **options)
    walk(floor, 7, apart, (1.1, 1.75), speed)
    assert not floor.of_kind("left")


def waiting(floor):
    return {one.id: one.waits_with for one in floor.scene.bystanders}


@pytest.fixture
def split():
    """Of six on a field for four, 1 to 3 play. The others have been told to wait, and have left."""
    floor = Floor(player_limit=4, round_seconds=10, break_seconds=12)
    for number, place in enumerate([(2, 3), (3.5, 3), (5, 3), (2, 1), (3.5, 1), (5, 1)], 1):
        floor.put(number, *place)
    floor.play(6)
    assert (floor.scene.pause_cause, waiting(floor)) == ("crowded", {4: 1, 5: 1, 6: 1})
    del floor.tracks[4], floor.tracks[5], floor.tracks[6]
    floor.play(5.2)
    assert (floor.scene.phase, floor.scene.turn) == ("playing", Turn(0, 2))
    return floor


def test_the_next_group_is_called_and_whoever_walks_on_is_of_it(split):
    split.put(7, 1, 5)  # too early
    split.play(9.5)
    assert (waiting(split), round(split.scene.seconds_left)) == ({7: 1}, 0)
    split.play(0.6)
    assert (split.scene.phase, split.scene.turn) == ("round_over", Turn(1, 2, is_beginning=True))
    assert (waiting(split), list(looks(split))) == ({1: 0, 2: 0, 3: 0}, [7])
    split.tracks = {}
    split.play(10.5)  # an empty field, which would otherwise end the game
    for number, x in ((11, 2), (12, 3.5), (13, 5)):
        split.put(number, x, 0.5)
    split.play(5)
    assert (split.scene.phase, split.scene.turn) == ("playing", Turn(1, 2))
    assert looks(split) == {11: 3, 12: 4, 13: 5}  # known again by where they left


def test_a_child_who_walks_on_plays_even_under_the_id_of_one_who_walked_off(split):
    split.play(10.1)
    split.put(1, 0.1, 3, velocity=(-1, 0))
    split.play(1)
    assert 1 in waiting(split)
    split.put(1, 0.4, 3, velocity=(1, 0))
    split.play(1)
    assert list(looks(split)) == [1]


def test_a_player_who_is_lost_in_their_turn_plays_on(split):
    split.tracks[9] = split.tracks.pop(2)._replace(id=9)
    split.play(1)
    assert (sorted(looks(split)), waiting(split)) == ([1, 3, 9], {})


def test_turns_end_when_nobody_answers_the_call(split):
    split.play(10 + 12 + 3.5)
    assert (split.scene.phase, split.scene.turn, len(looks(split))) == ("playing", None, 3)


def test_a_class_of_26_takes_equal_turns_and_never_plays_over_the_limit():
    seconds, most = turn_taking(
        26, seed=1, seconds=56, steering=UNSTEERED, round_seconds=15, break_seconds=10
    )
    assert most <= 21
    assert seconds.min() > 14 and seconds.max() < 16


def test_a_player_whose_lost_track_still_coasts_is_not_taken_for_one_who_waits(split):
    look = looks(split)[2]
    split.put(2, 3.5, 3, measured=False)
    split.play(0.2)
    split.put(9, 3.5, 2.7)
    split.play(0.4)
    del split.tracks[2]
    split.play(1)
    assert (looks(split)[9], waiting(split)) == (look, {})


def test_a_pause_stops_the_time_for_swapping(split):
    split.play(10.1)
    split.host.pauses.is_held = True
    split.play(30)
    split.host.pauses.resume()
    split.play(1)
    assert (split.scene.phase, split.scene.turn) == ("round_over", Turn(1, 2, is_beginning=True))
    assert round(split.scene.seconds_left) == 11


def test_groups_last_while_the_field_is_cleared_in_a_pause(split):
    playing, split.tracks, split.host.pauses.is_held = split.tracks, {}, True
    split.play(60)
    split.host.pauses.resume()
    split.play(2)
    split.tracks = playing
    split.play(5)
    assert (split.scene.phase, split.scene.turn) == ("playing", Turn(0, 2))


def test_groups_end_when_the_class_leaves_in_free_play(split):
    split.tracks = {}
    split.play(16)
    assert (split.scene.turn, split.causes("game_ended")) == (None, ["field_empty"])


@pytest.mark.parametrize(("away", "is_kept"), [(20, True), (31, False)])
def test_extra_help_outlasts_a_game_that_ends_on_an_empty_field(away, is_kept):
    floor = in_play()
    floor.host.attendance.present[2].has_help = True
    playing, floor.tracks = floor.tracks, {}
    floor.play(away)
    floor.tracks = playing
    floor.play()
    assert floor.causes("game_ended") and floor.host.attendance.present[2].has_help == is_kept


def test_a_teacher_who_is_marked_before_the_class_comes_is_remembered():
    floor = Floor()
    floor.put(9, 6, 5, stature=1.8)
    floor.play()
    floor.host.attendance.set_spectator(floor.host.attendance.present[9], True)
    floor.put(1, 1, 1)
    floor.put(2, 4, 1)
    floor.play()
    del floor.tracks[9]
    floor.play(60)
    floor.put(10, 6, 5, stature=1.8)
    floor.play(1)
    assert sorted(looks(floor)) == [1, 2]
