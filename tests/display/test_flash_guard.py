from contextlib import closing

import numpy as np
import pytest

from appliance.display.gl import flash_guard
from appliance.display.screen import grab, open_window
from appliance.model.scene import Scene
from tests.support.display.flashes import AREA_LIMIT, Flashes
from tests.support.display.flicker import FLICKERS, PICTURES, PIXELS_A_METRE, SIZE, watch
from tests.support.display.states import circle
from tests.support.display.studio import play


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
    ("what", "ticks"), [*((what, 1) for what in FLICKERS), ("presence", 3), ("places", 3)]
)
def test_no_patch_of_floor_flashes_more_than_three_times_a_second(window, what, ticks):
    flashes = watch(window, FLICKERS[what](ticks, seed=1), seconds=2)
    assert flashes.worst_area < AREA_LIMIT
    assert flashes.red_pixels == 0


def test_with_a_graphics_cards_cells_no_single_pixel_does(window, monkeypatch):
    monkeypatch.setattr(flash_guard, "_SOFTWARE_ROWS", flash_guard._ROWS)
    assert watch(window, FLICKERS["places"](3, seed=1), seconds=2).worst_area == 0


@pytest.mark.parametrize(("what", "ticks"), [("radii", 1), ("presence", 3), ("places", 3)])
def test_without_the_guard_they_do(window, what, ticks):
    flashes = watch(window, FLICKERS[what](ticks, seed=1), seconds=1.5, is_guarded=False)
    assert flashes.worst_area > 2 * AREA_LIMIT


@pytest.mark.parametrize("role", ["runner", "tagger"])
def test_a_circle_that_sprints_leaves_no_trail_and_is_not_late(window, role):
    def sprint(t):
        return Scene(t, (circle(1, 5 * t - 1.2, 3.0, role, 5 + 0j),))

    for _ in play(window, sprint, np.arange(61) / 60, pictures=PICTURES):
        pass
    columns = np.flatnonzero((grab(window).max(axis=2) > 180).any(axis=0))
    left, right = 3.5 + (columns[[0, -1]] - SIZE[0] / 2) / PIXELS_A_METRE
    assert (left + right) / 2 == pytest.approx(3.8, abs=0.02)
    assert 0.88 < right - left < (0.92 if role == "runner" else 1.14)
    assert not grab(window)[:, : columns[0] - round(0.2 * PIXELS_A_METRE)].any()
