"""Two projectors that make one picture: their calibration, their blend and what it costs."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from pyglet import gl

from appliance.display.gl.blend import EdgeBlend
from appliance.display.gl.projection import projections
from appliance.display.screen import open_window
from tests.support.display.overlap import CORNERS, two_projectors, unevenness
from tests.support.halls import TWO_SENSORS, SimulatedHall
from tests.support.overlaps import SCREEN, by_marks_alone, disagreement, with_two_projectors

COLUMNS = ("What", "tagfloor", "Without", "Target")


def _within(metres):
    cm = 100 * np.array(metres)
    return f"{np.sum(cm < 2)} of {len(cm)}; median {np.median(cm):.1f}, worst {cm.max():.1f} cm"


def _blending():
    with closing(open_window(SCREEN, headless=True)) as window:
        off = two_projectors(SCREEN, [CORNERS[0], np.add(CORNERS[1], (0.02, 0)).tolist()])
        for what, options in {
            "Light across the overlap, most uneven": {},
            "The same, calibrated 2 cm off": {"believed": off},
            "The same, with a gamma of 2.4 taken for 2.2": {"gamma": 2.4},
        }.items():
            worst = [
                max(unevenness(window, level, is_blended=blend, **options) for level in (255, 128))
                for blend in (True, False)
            ]
            yield what, *(f"{100 * one:.1f} %" for one in worst), "5 %" * (not options)
        blend, pictures, seconds = EdgeBlend(), projections(two_projectors(SCREEN), SCREEN), []
        for _ in range(61):
            started = time.process_time()
            blend.draw(pictures, 2.2, SCREEN[1])
            gl.glFinish()
            seconds.append(1000 * (time.process_time() - started))
        cost = f"{np.median(seconds):.1f} ms a frame; {seconds[0]:.0f} ms for the masks"
        yield "Blending two 1080p pictures in software, CPU", cost, ""


def rows():
    yield from _blending()
    runs = [[by_marks_alone(seed, is_matched=m) for seed in range(200, 300)] for m in (True, False)]
    errors = ([disagreement(*one[:2]) for one in some] for some in runs)
    yield "Neighbours within 2 cm, marks alone", *map(_within, errors), "2 cm"
    yield "Marks, median", *(f"{np.median([one[2] for one in some]):.0f}" for some in runs), ""
    errors, minutes = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(200, 205):
            site, pictures = with_two_projectors(TWO_SENSORS, np.random.default_rng(seed))
            hall = SimulatedHall(Path(folder, str(seed)), seed, site, pictures=pictures)
            hall.commission(status=None)
            errors.append(disagreement(hall.site, pictures))
            minutes.append(hall.t / 60)
    yield "The same, by `setup` on simulated Kinects", _within(errors), "2 cm"
    yield "The installer's time for that", f"{np.median(minutes):.0f} min median", ""
