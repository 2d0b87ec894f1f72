"""`calibrate pattern` against the running engine and display, judged by the screen's pixels."""

import signal

import cv2
import numpy as np

from appliance.display.gl.projection import projections
from appliance.site.schema import Mask
from appliance.storage.site.site_file import site_text
from tests.support.doubles.processes import TAGFLOOR, started, status_when, tagfloor, wait_for
from tests.support.doubles.screen import x_server
from tests.support.doubles.usb import SITE, Bus
from tests.support.installer import changed

SCREEN = (800, 450)
MASKED = changed(SITE, masks=(Mask(corners=((7.5, 2), (8.5, 3))),))
# Clear of what the idle floor shows.
ON_GRID = [(0.15, 1), (6.85, 5), (3, 5.88)]
ON_MASK = [(7.5, 2.6), (8.2, 2)]
BETWEEN = [(0.15, 1.5), (6.85, 4.5), (8.2, 2.3)]


def brightness(screen, places):
    homography = projections(MASKED, SCREEN)[0].homography
    shares = cv2.perspectiveTransform(np.array([places], float), homography)[0]
    pixels, picture = ((shares * (1, -1) + 1) / 2 * SCREEN).astype(int), screen.picture()
    return np.array([picture[y - 1 : y + 2, x - 1 : x + 2].max() for x, y in pixels])


def test_the_grid_and_the_masks_lie_in_their_places_until_ctrl_c(tmp_path):
    bus, socket = Bus(tmp_path / "usb"), ["--socket", tmp_path / "engine.sock"]
    bus.site_file.write_text(site_text(MASKED))
    options = ["--site", bus.site_file, *socket]
    assert "not drawing" in tagfloor("calibrate", "pattern", *socket, status=2)[1]
    with (
        x_server(SCREEN) as screen,
        started([TAGFLOOR, "run", "--logs", tmp_path / "games", *options], bus.environment),
        started([TAGFLOOR, "display", *options], screen.environment),
    ):
        status_when(
            socket[1], lambda now: now["playing"] and (now["display"] or {}).get("size"), 300
        )
        with started([TAGFLOOR, "calibrate", "pattern", *socket]) as pattern:
            wait_for(lambda: (brightness(screen, ON_GRID + ON_MASK) > 80).all(), 60)
            assert (brightness(screen, BETWEEN) < 80).all()
            pattern.send_signal(signal.SIGINT)
            assert pattern.wait(60) == 0
        wait_for(lambda: (brightness(screen, ON_GRID + ON_MASK) < 80).all(), 60)
