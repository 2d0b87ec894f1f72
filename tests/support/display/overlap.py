"""Two simulated projectors with different keystone, and the light that they put on the floor."""

import cv2
import numpy as np
from pyglet import gl

from appliance.display.gl.blend import EdgeBlend
from appliance.display.gl.projection import projections
from appliance.display.screen import grab
from appliance.site.schema import Projector
from tests.support.display.studio import site_with

PIXELS_A_METRE = 60
ORIGIN, AREA = (2.2, 2.2), (156, 96)  # of the floor that is looked at: metres, and pixels
# They overlap round x = 3.5. The second is seen in a mirror.
CORNERS = [
    [(0.9, 4.3), (4.0, 4.1), (3.9, 1.9), (1.1, 1.7)],
    [(3.1, 1.6), (6.2, 1.9), (6.0, 4.1), (2.9, 4.4)],
]


def two_projectors(size, corners=CORNERS):
    width, height = size[0] // 2, size[1]
    return site_with(
        tuple(
            Projector(corners=one, viewport=(number * width, 0, width, height))
            for number, one in enumerate(corners)
        )
    )


def light_on_floor(screen, site, gamma=2.2):
    """Each projector turns its pixels into light, and throws it to its corners. 1 is full white."""
    total = np.zeros((AREA[1], AREA[0], 3), np.float32)
    for projector in site.projectors:
        left, top, width, height = projector.viewport
        light = np.float32(screen[top : top + height, left : left + width] / 255) ** gamma
        own = np.float32([(0, 0), (width, 0), (width, height), (0, height)]) - 0.5
        floor = np.float32(np.subtract(projector.corners, ORIGIN) * PIXELS_A_METRE - 0.5)
        total += cv2.warpPerspective(light, cv2.getPerspectiveTransform(own, floor), AREA)
    return total


def unevenness(window, level, believed=None, gamma=2.2, is_blended=True):
    """The most by which a flat grey strays from one projector's light, as a share of that."""
    window.switch_to()
    size = window.get_framebuffer_size()
    gl.glClearColor(*[level / 255] * 3, 1)
    window.clear()
    gl.glClearColor(0, 0, 0, 1)
    site = two_projectors(size)
    if is_blended:
        EdgeBlend().draw(projections(believed or site, size), site.display.gamma, size[1])
    return np.abs(light_on_floor(grab(window), site, gamma) / (level / 255) ** gamma - 1).max()
