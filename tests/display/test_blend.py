from contextlib import closing

import numpy as np
import pytest

from appliance.display.gl.blend import EdgeBlend
from appliance.display.gl.projection import projections
from appliance.display.screen import grab, open_window
from appliance.model.scene import Scene
from tests.support.display.flashes import AREA_LIMIT, Flashes
from tests.support.display.flicker import FLICKERS
from tests.support.display.overlap import (
    CORNERS,
    ORIGIN,
    PIXELS_A_METRE,
    light_on_floor,
    two_projectors,
    unevenness,
)
from tests.support.display.states import circle
from tests.support.display.studio import play

SIZE = (800, 300)
SITE = two_projectors(SIZE)


@pytest.fixture(scope="module")
def window():
    with closing(open_window(SIZE, headless=True)) as window:
        yield window


def floors(window, script, times, is_blended=True, is_guarded=True):
    window.switch_to()
    blend = EdgeBlend()
    for now in play(window, script, times, SITE, is_guarded):
        if is_blended:
            blend.draw(projections(SITE, SIZE), SITE.display.gamma, SIZE[1])
        yield now, light_on_floor(grab(window), SITE)


@pytest.mark.parametrize("level", [255, 128])
def test_a_flat_picture_is_even_across_the_overlap(window, level):
    assert unevenness(window, level) < 0.03
    assert unevenness(window, level, is_blended=False) > 0.9


def test_and_stays_so_with_a_calibration_that_is_2_cm_off(window):
    believed = two_projectors(SIZE, [CORNERS[0], np.add(CORNERS[1], (0.02, 0)).tolist()])
    assert unevenness(window, 255, believed) < 0.05


def test_a_circle_keeps_its_light_as_it_crosses(window):
    def all_light(x, is_blended):
        def standing(t):
            return Scene(t, (circle(1, x, 3.0, helps=2),))  # a plain spot, with no badge

        *_, (_, floor) = floors(window, standing, np.arange(9) / 5, is_blended)
        left, right = np.round((x - ORIGIN[0] + np.array([-0.3, 0.3])) * PIXELS_A_METRE).astype(int)
        return floor[:, left:right].sum()

    def light_at(x, is_blended=True):
        """Above the tint, which a circle out of sight leaves alone."""
        return all_light(x, is_blended) - all_light(-9, is_blended)

    alone = light_at(2.6)
    assert [light_at(x) for x in (3.0, 3.5, 4.0)] == pytest.approx([alone] * 3, rel=0.05)
    assert light_at(3.5, is_blended=False) > 1.8 * alone


@pytest.mark.parametrize("what", ["presence", "suns"])
def test_the_flash_limit_holds_for_the_summed_light(window, what):
    def worst_area(**options):
        flashes = Flashes(PIXELS_A_METRE)
        for now, floor in floors(window, FLICKERS[what](3, 1), np.arange(60) / 40, **options):
            flashes.add(np.uint8(255.5 * floor.clip(0, 1) ** (1 / 2.2)), now)
        return flashes.worst_area

    assert worst_area() < AREA_LIMIT < worst_area(is_guarded=False)
