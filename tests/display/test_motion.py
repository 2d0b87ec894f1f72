import random
from itertools import pairwise

import pytest

from appliance.display.floor.motion import Motion
from appliance.model.scene import Circle, Places, Scene


def runner(x, vx=0.0, role="runner"):
    return Circle(1, x, 2.0, vx, 0.0, 0.45, role, 0.0, True)


def frames(motion, circles_at, start, seconds):
    """The sprites at 60 frames a second, from scenes at 20."""
    drawn = []
    for frame in range(round(60 * start), round(60 * (start + seconds))):
        if frame % 3 == 0 and (circles := circles_at(frame / 60)) is not None:
            motion.show(Scene(frame / 60, tuple(circles)))
        drawn.append([(one.x, one.opacity, one.tagger) for one in motion.sprites(frame / 60)])
    return drawn


def test_a_runner_is_drawn_ahead_by_the_delay_and_moves_on_every_frame():
    drawn = frames(Motion(delay=0.1), lambda t: [runner(4 * t, 4)], 0, 1)
    assert [x for [(x, *_)] in drawn] == pytest.approx([4 * (n / 60 + 0.1) for n in range(60)])


def test_noise_in_a_still_players_velocity_does_not_shake_the_circle():
    drawn = frames(Motion(0.1), lambda t: [runner(3, 0.15 * (-1) ** round(20 * t))], 0, 1)
    assert max(abs(x - 3) for [(x, *_)] in drawn) < 0.005


def test_roles_fade_from_one_to_the_other():
    motion = Motion(0.1)
    frames(motion, lambda t: [runner(3)], 0, 1)
    looks = [0] + [one[0][2] for one in frames(motion, lambda t: [runner(3, role="tagger")], 1, 1)]
    assert max(after - before for before, after in pairwise(looks)) < 0.2
    assert looks[-1] > 0.99


@pytest.mark.parametrize("after", [[], None], ids=["the player left", "the engine died"])
def test_circles_stop_and_fade_away(after):
    motion = Motion(0.1)
    frames(motion, lambda t: [runner(4 * t, 4)], 0, 1)
    drawn = frames(motion, lambda t: after, 1, 1.3)
    assert drawn[0][0][1] > 0.8
    assert max(x for sprites in drawn for x, *_ in sprites) < 5
    assert drawn[-1] == []


def test_an_id_that_moves_to_another_body_does_not_streak_across_the_floor():
    drawn = frames(Motion(0.1), lambda t: [runner(1 if t < 1 else 5)], 0, 2)
    assert {x for sprites in drawn for x, *_ in sprites} == {1, 5}
    assert len(drawn[-1]) == 1


def test_a_role_that_flickers_changes_at_once_and_then_slowly():
    motion = Motion(0.1)
    frames(motion, lambda t: [runner(3)], 0, 1)
    drawn = frames(
        motion, lambda t: [runner(3, role=("tagger", "runner")[round(20 * t) % 2])], 1, 2
    )
    is_tagger = [one[0][2] > 0.5 for one in drawn]
    assert is_tagger[6]
    assert 2 <= sum(before != after for before, after in pairwise(is_tagger)) <= 5


def test_a_track_that_jumps_back_and_forth_is_drawn_nearly_still():
    drawn = frames(Motion(0.1), lambda t: [runner(3 + 0.3 * (-1) ** round(20 * t))], 0, 2)
    assert max(abs(x - 3) for [(x, *_)] in drawn[60:]) < 0.1


def test_a_standing_childs_circle_is_quite_still_and_follows_their_first_step():
    noise = random.Random(0)

    def standing(t):
        return [runner(3 + max(t - 2, 0) + noise.gauss(0, 0.01), (t > 2) + noise.gauss(0, 0.1))]

    places = [x for [(x, *_)] in frames(Motion(0.1), standing, 0, 2.5)]
    assert len(set(places[45:120])) == 1
    assert places[-1] == pytest.approx(3.58, abs=0.05)


def test_places_between_scenes_move_the_circle_but_make_none():
    motion = Motion(0.0)
    frames(motion, lambda t: [runner(4 * t, 4)], 0, 1)
    motion.move(Places(0.99, [(1, 4.2, 2.0, 4.0, 0.0), (2, 1.0, 1.0, 0.0, 0.0)]))
    motion.move(Places(0.97, [(1, 3.5, 2.0, 4.0, 0.0)]))  # overtaken by the newer one
    assert [one.x for one in motion.sprites(1.04)] == [pytest.approx(4.4, abs=0.01)]
