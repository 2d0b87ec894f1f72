"""Scripts of scenes, drawn as the display draws them, and as they would look in a gym."""

import cv2
import numpy as np

from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import projections
from appliance.display.painter import Painter
from appliance.display.screen import grab
from appliance.site.display import DisplaySettings
from appliance.site.schema import REFERENCE_SITE

LINEAR = np.float32(
    [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in np.arange(256) / 255]
)
WEIGHTS = np.float32([0.0722, 0.7152, 0.2126])


def site_with(projectors=(), **settings):
    update = {"projectors": projectors, "display": DisplaySettings(**{"delay": 0.0, **settings})}
    return REFERENCE_SITE.model_copy(update=update)


def play(window, script, times, site=None, is_guarded=True, pictures=None):
    """Draws a picture for each time, from the scene of the tick before it."""
    window.switch_to()
    site, size = site or site_with(), window.get_framebuffer_size()
    pictures = pictures or projections(site, size)
    painter, guard, shown = Painter(site), FlashGuard(size, pictures), None
    for now in times:
        if (tick := int(now * 20 + 1e-6)) != shown and (scene := script(tick / 20)):
            painter.show(scene)
        shown = tick
        window.clear()
        painter.draw(now, pictures, size[1])
        if is_guarded:
            guard.limit(now)
        yield now


def still(window, script, end, site=None):
    """The picture at the end, of which only the last second and a half is played in full."""
    times = [0, *np.arange(round((end - 1.5) * 20), round(end * 20) + 1) / 20]
    for _ in play(window, script, times, site):
        pass
    return grab(window)


def luminance(picture):
    return cv2.transform(cv2.LUT(picture, LINEAR), WEIGHTS[None])
