"""Calibrations of two projectors, and how far apart they then draw the same place."""

from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np

from appliance.commissioning import marks
from appliance.display.gl.projection import projections
from appliance.site.calibration import Calibration, calibrated
from appliance.site.schema import REFERENCE_SITE, Projector
from tests.support.installer import changed, on_floor, thrown

SCREEN = (3840, 1080)


def with_two_projectors(site, rng):
    """The site, and the pictures as they really fall: askew, with keystone, one in a mirror."""
    width, depth = site.field.size
    spans = [(-0.4, width / 2 + 0.5), (width / 2 - 0.5, width + 0.4)]
    halves = [[(a, depth + 0.4), (b, depth + 0.4), (b, -0.4), (a, -0.4)] for a, b in spans]
    projectors = tuple(
        Projector(corners=half, viewport=(1920 * number, 0, 1920, 1080))
        for number, half in enumerate(halves)
    )
    pictures = [thrown(rng, half, is_mirrored) for is_mirrored, half in enumerate(halves)]
    return changed(site, projectors=projectors), pictures


def disagreement(site, pictures):
    """The most metres between the two images of a place, anywhere in the field's overlap."""
    grid = np.stack(np.meshgrid(*np.linspace((0, 0), site.field.size, 80).T), -1).reshape(1, -1, 2)
    own = np.array(
        [cv2.perspectiveTransform(grid, one.homography)[0] for one in projections(site, SCREEN)]
    )
    shared = own[:, (np.abs(own) < 1).all(axis=(0, 2))]
    one, other = (
        [on_floor(its, *mark) for mark in some] for its, some in zip(pictures, shared, strict=True)
    )
    return np.linalg.norm(np.subtract(one, other), axis=1).max()


def by_marks_alone(seed, sway=0.015, is_matched=True, outputs=None, site=REFERENCE_SITE):
    """With no cameras: the installer is found where they stand, which is off each mark by the sway.

    Returns the calibrated site, its pictures and the number of marks.
    """
    rng, stood = np.random.default_rng(seed), []
    site, pictures = with_two_projectors(site, rng)

    def stand_on(survey, mark, _):
        stood.append(on_floor(pictures[survey._number], *mark) + rng.normal(0, sway, 2))
        return stood[-1]

    io = SimpleNamespace(
        screen=lambda: SCREEN, shapes=[None] * len(site.sensors), frames=lambda *_: ()
    )
    with (
        patch.multiple(marks, Tracker=lambda *_: None, load_backgrounds=lambda *_: None),
        patch.object(marks._Survey, "_stand_on", stand_on),
        nullcontext() if is_matched else patch.object(marks, "_MOST_OVERLAP_MARKS", 0),
    ):
        found = marks.calibrate_projectors(calibrated(site, Calibration()), io, 16, outputs or {})
    return calibrated(site, found), pictures, len(stood)
