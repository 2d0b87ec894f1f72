import pytest

from tests.support.floor import Floor, in_play


def test_a_pause_stops_tags_and_ends_with_a_countdown():
    floor = in_play()
    floor.host.pauses.is_held = True
    floor.put(2, 1.5, 1)
    assert floor.play(5) == 1
    assert (floor.scene.phase, floor.scene.pause_cause) == ("paused", "staff")
    floor.host.pauses.resume()
    floor.play(2.8)
    assert floor.scene.phase == "countdown"
    assert (floor.play(2), floor.scene.phase) == (1, "playing")  # they touched from before
    assert floor.causes("paused") == floor.causes("resumed") == ["staff"]


def test_a_staff_pause_outlasts_the_game_and_opens_the_log_of_the_next():
    floor = in_play()
    floor.host.pauses.is_held, tracks, floor.tracks = True, floor.tracks, {}
    floor.play(11)
    floor.tracks = tracks
    assert floor.play(5) is None
    kinds = [event.kind for event in floor.events if event.kind != "joined"]
    assert kinds[-4:] == ["game_ended", "game_started", "mode", "paused"]


def test_a_field_over_its_limit_pauses_but_not_for_a_stray_track():
    floor = in_play(player_limit=3)
    for seconds, cause in ((1.5, None), (2.1, "crowded")):
        floor.put(9, 6, 5)
        floor.play(seconds)
        floor.host.pauses.resume()
        del floor.tracks[9]
        floor.play(1.5)
        assert floor.scene.pause_cause == cause
    floor.play(3.7)
    assert floor.scene.phase == "playing"


@pytest.mark.parametrize(("players", "cause"), [(21, None), (22, "crowded")])
def test_the_limit_defaults_to_the_fields_and_spectators_do_not_count(players, cause):
    floor = Floor()
    for number in range(players):
        floor.put(number, 1 + number % 6, 1 + number // 6)
    floor.put(99, 0.1, 3)
    floor.play(2.2)
    assert floor.scene.pause_cause == cause


@pytest.fixture
def down():
    floor = in_play()
    floor.put(2, 4, 1, height=0.2)
    floor.play(2.9)
    assert floor.scene.phase == "playing"
    floor.play(0.2)
    assert floor.scene.pause_cause == "someone_down"
    return floor


def test_play_waits_until_whoever_lies_still_gets_up(down):
    down.put(2, 4.7, 1, height=0.2)
    down.play(20)
    assert down.scene.pause_cause == "someone_down"
    down.put(2, 4, 1, height=0.7)
    down.play()
    assert down.scene.phase == "countdown"


def test_losing_sight_of_them_does_not_start_play_around_them(down):
    del down.tracks[2]
    down.put(8, 4.5, 3)
    down.play(5)
    down.put(8, 4.3, 1)  # a helper
    down.play(50)
    assert down.scene.pause_cause == "someone_down"
    down.play(5.1)
    assert down.scene.pause_cause is None


def test_getting_up_under_a_new_id_ends_the_pause(down):
    del down.tracks[2]
    down.play(2)
    down.put(9, 3.3, 1)
    down.play()
    assert down.scene.pause_cause is None


@pytest.mark.parametrize(
    ("x", "height", "cause"), [(4, 0.55, "someone_down"), (4, 1.0, None), (0.1, 0.55, None)]
)
def test_going_down_and_out_of_sight_counts_as_lying_until_someone_rises_there(x, height, cause):
    floor = in_play()
    floor.put(2, x, 1, height=height)
    floor.play()
    del floor.tracks[2]
    floor.play(3.2)
    assert floor.scene.pause_cause == cause
    floor.put(9, x + 0.5, 1)
    floor.play()
    assert floor.scene.pause_cause is None


def test_staff_can_overrule_it_until_they_lie_down_again(down):
    down.host.pauses.resume()
    down.play(10)
    assert down.scene.phase == "playing"
    for height in (1.4, 0.2):
        down.put(2, 4, 1, height=height)
        down.play(3.2)
    assert down.scene.pause_cause == "someone_down"


def test_crawling_sitting_and_lying_beside_the_field_do_not_pause():
    floor = in_play()
    floor.put(3, 1, 5, height=0.55)
    floor.put(7, -0.5, 3, height=0.2)
    for step in range(100):
        floor.put(2, 4, 1 + 0.02 * step, height=0.35)
        floor.play()
    assert not floor.of_kind("paused")


def test_closing_stops_tags_and_leaves_time_to_go_and_can_be_called_off():
    floor = in_play()
    floor.host.is_closing = True
    floor.put(2, 1.5, 1)
    assert floor.play(29) == 1
    assert (floor.scene.phase, floor.scene.seconds_left) == ("closing", pytest.approx(1.05))
    floor.play(1.2)
    assert (floor.scene.phase, floor.scene.circles) == ("closed", ())
    assert floor.events[-1][1:3] == ("game_ended", "closed")
    floor.host.is_closing = False
    floor.play(3.2)
    assert floor.scene.phase == "playing"


def test_an_empty_floor_closes_at_once():
    floor = Floor()
    floor.host.is_closing = True
    floor.play()
    assert (floor.scene.phase, floor.scene.spark) == ("closed", None)


@pytest.mark.parametrize("is_held", [False, True])
def test_a_pause_that_nobody_comes_back_to_ends_before_the_morning(down, is_held):
    down.host.pauses.is_held = is_held
    down.tick += round(5.99 * 3600 * 20)
    down.play(5)
    assert down.scene.phase == "paused"
    down.tick += round(0.01 * 3600 * 20)
    down.play(5)
    assert down.scene.phase == "playing"
    down.host.pauses.is_held = True
    down.play(5)
    assert down.scene.phase == "paused"
