import pytest

from tests.support.floor import in_play, started


def test_several_taggers_follow_the_size_of_the_group():
    floor = started(players=3, mode="several")
    assert len(floor.having("tagger")) == 1
    floor.put(4, 6, 5)
    floor.play()
    assert len(floor.having("tagger")) == 2
    del floor.tracks[floor.having("runner")[0]]
    floor.play(2.9)
    assert len(floor.having("tagger")) == 2
    floor.play(0.2)
    assert (floor.tagger, floor.causes("tagger_released")) == (
        floor.of_kind("tagger_chosen")[-1].player,
        ["fewer_players"],
    )


@pytest.fixture
def frozen():
    """Player 2 has just been frozen, at (4, 1)."""
    floor = in_play(mode="freeze")
    floor.put(1, 3.2, 1)
    floor.play()
    floor.put(1, 1, 1)
    assert (floor.play(), floor.having("frozen")) == (1, [2])
    return floor


def test_a_runners_circle_frees_the_frozen_who_are_then_protected(frozen):
    frozen.jump(3, 4.8, 1)
    frozen.play(0.8)
    assert frozen.having("frozen") == [2]
    frozen.play(0.3)
    assert [(one.cause, one.player, one.other) for one in frozen.of_kind("thawed")] == [
        ("rescued", 2, 3)
    ]
    assert frozen.circle(2).protection > 0.8
    assert frozen.scene.moments[-1].kind == "rescue"


def test_stepping_out_does_not_thaw_but_time_does(frozen):
    frozen.put(2, 4, -1)
    frozen.play(1)
    frozen.put(2, 4, 1)
    frozen.play(14)
    assert frozen.having("frozen") == [2]
    frozen.play(1.1)
    assert (frozen.having("frozen"), frozen.causes("thawed")) == ([], ["melted"])


def test_when_all_are_frozen_a_new_round_has_another_tagger(frozen):
    frozen.play(1)
    frozen.put(1, 1, 4.2)
    frozen.play()
    assert (frozen.scene.phase, frozen.causes("round_ended")) == ("round_over", ["all_frozen"])
    assert frozen.having("runner") == [1, 2, 3]
    assert frozen.play(7.2) in (2, 3)
    assert frozen.scene.phase == "playing"


def test_a_round_runs_by_a_clock_that_a_pause_stops_and_groups_swap_in_the_break():
    floor = started(mode="rounds", round_seconds=10, break_seconds=8, player_limit=3)
    floor.play(floor.scene.seconds_left - 4)
    floor.host.pauses.is_held = True
    floor.play(20)
    floor.host.pauses.resume()
    floor.play(3.1)
    assert floor.scene.seconds_left == pytest.approx(4, abs=0.11)
    floor.play(4.1)
    assert (floor.scene.phase, floor.tagger) == ("round_over", None)
    for number in (4, 5, 6):
        floor.put(number, number, 3)
    floor.play(6)
    assert (floor.scene.phase, floor.scene.seconds_left) == (
        "round_over",
        pytest.approx(2, abs=0.3),
    )
    del floor.tracks[1], floor.tracks[2], floor.tracks[3]
    assert floor.play(5.2) in (4, 5, 6)
    assert floor.scene.seconds_left > 9.5
    assert (len(floor.of_kind("round_started")), floor.causes("round_ended")) == (2, ["time_up"])
