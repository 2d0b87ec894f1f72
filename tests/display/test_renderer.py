"""`tagfloor display`, full screen under Xvfb, with the test as its engine."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from appliance.ipc.server import Server
from appliance.model.scene import Circle, Scene
from appliance.site.schema import Projector
from appliance.storage.site.site_file import site_text
from tests.support.display.studio import site_with
from tests.support.doubles.processes import TAGFLOOR, started, wait_for
from tests.support.doubles.screen import x_server

# One with keystone, and one mirrored and on its side.
PROJECTORS = (
    Projector(corners=((-1, 6.5), (4.5, 6.2), (3.8, -0.3), (0, -0.2)), viewport=(0, 0, 600, 600)),
    Projector(corners=((3, -1), (3, 7), (8, 7), (8, -1)), viewport=(600, 100, 600, 500)),
)
CIRCLES = (
    Circle(1, 1.5, 4.5, 0, 0, 0.45, "tagger", 0, True),
    Circle(2, 2.0, 1.5, 0, 0, 0.45, "runner", 0, True),
    Circle(3, 5.5, 2.0, 0, 0, 0.45, "runner", 0.5, True),
)
TURN = np.exp(1j * np.linspace(0, 2 * np.pi, 120, endpoint=False))


def light(picture, projector, circle, radii):
    """The colours round a circle, at so many of its radii."""
    left, top, width, height = projector.viewport
    pixels = np.float32([[0, 0], [width, 0], [width, height], [0, height]]) + np.float32(
        [left, top]
    )
    to_screen = cv2.getPerspectiveTransform(np.float32(projector.corners), pixels)
    ring = complex(circle.x, circle.y) + radii * circle.radius * TURN
    u, v = cv2.perspectiveTransform(np.c_[ring.real, ring.imag][None], to_screen)[0].astype(int).T
    return picture[v, u].astype(int)


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("display")
    site, socket = folder / "site.toml", folder / "engine.sock"
    site.write_text(site_text(site_with(PROJECTORS, sound=False)))
    command = [TAGFLOOR, "display", "--site", site, "--socket", socket]

    def lit_by_an_engine():
        with closing(Server(socket)) as engine:

            def is_lit():
                engine.poll()
                engine.publish("scene", Scene(time.monotonic(), CIRCLES))
                shot = screen.picture()
                return light(shot, PROJECTORS[1], CIRCLES[2], 0.93)[:, 0].min() > 245 and [shot]

            return wait_for(is_lit)[0]

    with x_server((1200, 600)) as screen, started(command, screen.environment):
        lit_by_an_engine()
        wait_for(lambda: light(screen.picture(), PROJECTORS[1], CIRCLES[2], 0.93).min() == 0)
        return lit_by_an_engine()  # the display has outlived the first


def test_a_runner_has_a_round_blue_ring_despite_the_keystone(picture):
    blue, _, red = light(picture, PROJECTORS[0], CIRCLES[1], 0.93).T
    assert blue.min() > 220 and red.max() < 100
    assert light(picture, PROJECTORS[0], CIRCLES[1], 1.1).max() < 80
    assert light(picture, PROJECTORS[0], CIRCLES[1], 0.7)[:, 1].max() < 80


def test_the_tagger_is_orange_and_has_teeth(picture):
    blue, _, red = light(picture, PROJECTORS[0], CIRCLES[0], 0.8).T
    assert red.min() > 220 and blue.max() < 80
    rim = light(picture, PROJECTORS[0], CIRCLES[0], 1.03)[:, 2]
    is_lit = rim[np.abs(rim - 160) > 20] > 160  # a pixel on a tooth's edge may go either way
    assert np.count_nonzero(is_lit != np.roll(is_lit, 1)) == 24


def test_protection_is_a_white_band_that_runs_out(picture):
    is_white = light(picture, PROJECTORS[1], CIRCLES[2], 1.08).min(axis=1) > 180
    assert is_white.mean() == pytest.approx(0.5, abs=0.05)
