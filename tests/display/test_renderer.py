"""`tagfloor display`, full screen under Xvfb, with the test as its engine."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from appliance.display.floor.palette import TINT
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
                return np.median(light(shot, PROJECTORS[1], CIRCLES[2], 0.96)) > 245 and [shot]

            return wait_for(is_lit)[0]

    with x_server((1200, 600)) as screen, started(command, screen.environment):
        lit_by_an_engine()
        wait_for(lambda: light(screen.picture(), PROJECTORS[1], CIRCLES[2], 0.96).max() == 0)
        return lit_by_an_engine()  # the display has outlived the first


def is_tint(colours):
    return np.abs(colours - 255 * np.array(TINT[::-1])).max(axis=1) < 8


def test_a_runner_has_a_round_disc_despite_the_keystone(picture):
    """Their badge covers a part of each circle."""
    blue, _, red = light(picture, PROJECTORS[0], CIRCLES[1], 0.8).T
    assert np.mean((blue > 220) & (red < 100)) > 0.6
    assert np.mean(light(picture, PROJECTORS[0], CIRCLES[1], 0.96).min(axis=1) > 180) > 0.7
    assert is_tint(light(picture, PROJECTORS[0], CIRCLES[1], 1.1)).mean() > 0.7


def test_the_tagger_is_yellow_and_has_teeth(picture):
    blue, _, red = light(picture, PROJECTORS[0], CIRCLES[0], 0.55).T
    assert red.min() > 220 and blue.max() < 100
    is_tooth = light(picture, PROJECTORS[0], CIRCLES[0], 1.05)[:, 0] < 65
    assert 18 <= np.count_nonzero(is_tooth != np.roll(is_tooth, 1)) <= 24


def test_protection_is_a_ring_that_fills(picture):
    assert is_tint(light(picture, PROJECTORS[1], CIRCLES[2], 0.62)).mean() > 0.65
    assert not is_tint(light(picture, PROJECTORS[1], CIRCLES[2], 0.2)).any()
