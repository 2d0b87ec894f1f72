from contextlib import closing
from itertools import combinations

import cv2
import numpy as np
import pytest

from appliance.display.floor import palette
from appliance.display.screen import grab, open_window
from appliance.model.scene import Scene
from appliance.site.schema import Projector
from tests.support.display.flashes import AREA_LIMIT, CHANGE, MOST_EDGE, Flashes
from tests.support.display.flicker import FLICKERS, PICTURES, PIXELS_A_METRE, SIZE, strobe, watch
from tests.support.display.footage import Footage, veiling
from tests.support.display.states import circle
from tests.support.display.studio import luminance, play, site_with


@pytest.fixture(scope="module")
def window():
    with closing(open_window(SIZE, headless=True)) as window:
        yield window


@pytest.mark.parametrize(
    ("hertz", "colour", "area", "is_red"),
    [(3, 255, 0, False), (4, 255, 1, False), (10, 85, 0, False), (10, (0, 0, 120), 0, True)],
)
def test_the_measure_knows_a_strobe(hertz, colour, area, is_red):
    flashes = Flashes(50)
    for frame in range(120):
        is_lit = frame * hertz // 30 % 2
        flashes.add(np.full((20, 20, 3), colour, np.uint8) * np.uint8(is_lit), frame / 59.99)
    assert (flashes.worst_area, flashes.red_pixels > 0) == (area, is_red)


@pytest.mark.parametrize(
    ("what", "ticks"),
    [*((what, 1) for what in FLICKERS), ("presence", 3), ("places", 3), ("suns", 3)],
)
def test_no_patch_of_floor_flashes_more_than_three_times_a_second(window, what, ticks):
    flashes = watch(window, FLICKERS[what](ticks, seed=1), seconds=2)
    assert flashes.worst_area < AREA_LIMIT
    assert flashes.red_pixels == 0


@pytest.mark.parametrize(("what", "ticks"), [("presence", 3), ("suns", 3)])
def test_without_the_guard_they_do(window, what, ticks):
    flashes = watch(window, FLICKERS[what](ticks, seed=1), seconds=1.5, is_guarded=False)
    assert flashes.worst_area > 2 * AREA_LIMIT


@pytest.mark.parametrize(("side", "ground", "hertz"), [(0.11, 0, 10), (0.5, 0.4, 5), (9, 0.7, 15)])
def test_another_games_strobe_is_held_to_the_limit_without_an_edge(window, side, ground, hertz):
    on, off = (strobe(window, side, ground, hertz, is_guarded) for is_guarded in (True, False))
    assert on[0].worst_area < AREA_LIMIT < off[0].worst_area
    assert on[1] <= MOST_EDGE


def test_a_strobe_that_is_small_or_slow_enough_is_left_alone(window):
    for side, hertz in ((0.07, 10), (9, 2.5)):
        on, off = (strobe(window, side, 0, hertz, is_guarded)[2] for is_guarded in (True, False))
        assert on == off


def test_real_play_needs_no_veil_and_its_places_come_between_scenes(window):
    footage = Footage(13, "several", seed=1, seconds=5)
    assert len(footage.messages) > 4 * len(footage.scenes)
    assert veiling(window, footage.drawn(window, 2.5, 5)).share < 0.005


def test_what_moves_is_within_a_flash_of_the_tint_and_no_colour_is_saturated_red():
    moving = [*palette.PLAYERS, palette.FLAME, palette.TINT, palette.toned(palette.WHITE, 0)]
    blends = [
        palette.mixed(*pair, step / 8) for pair in combinations(moving, 2) for step in range(9)
    ]
    picture, flashes = np.uint8(np.round(255 * np.array([blends])[..., ::-1])), Flashes(50)
    flashes.add(picture, 0)
    assert np.ptp(luminance(picture)) < CHANGE and flashes.red_pixels == 0


@pytest.mark.parametrize("role", ["runner", "tagger"])
def test_a_circle_that_sprints_leaves_no_trail_and_is_not_late(window, role):
    def sprint(t):
        return Scene(t, (circle(1, 5 * t - 1.2, 3.0, role, 5 + 0j),))

    far_north = Projector(corners=((3, 41), (5, 41), (5, 39), (3, 39)))  # so the badge is not ahead
    for _ in play(window, sprint, np.arange(61) / 60, site_with((far_north,)), pictures=PICTURES):
        pass
    is_drawn = cv2.absdiff(picture := grab(window), np.tile(picture[0, 0], (*SIZE[::-1], 1))) > 8
    columns = np.flatnonzero(is_drawn.any(axis=(0, 2)))
    left, right = 3.5 + (columns[[0, -1]] - SIZE[0] / 2) / PIXELS_A_METRE
    assert (left + right) / 2 == pytest.approx(3.8, abs=0.02)
    assert 0.88 < right - left < (0.92 if role == "runner" else 1.18)
