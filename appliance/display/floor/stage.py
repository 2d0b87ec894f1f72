"""Where signs go: the largest part of the field that the projectors light."""

import cmath
import math

import cv2
import numpy as np

from appliance.site.schema import Site

WIDTH, HEIGHT = 7.0, 5.6  # what signs are laid out on, in metres at full size

_CELLS = 48  # along either side of that
_LARGEST = 1.3


def find_stage(site: Site) -> tuple[complex, complex]:
    """Its middle, and where a step of one to its right leads."""
    sides = (HEIGHT, WIDTH) if site.display.turn % 180 else (WIDTH, HEIGHT)
    # In cells of the stage's own shape, so that the largest square is the answer.
    cell = np.array(sides) / _CELLS
    counts = np.round(site.field.size / cell).astype(int)
    lit = np.zeros(counts[::-1], np.uint8)
    for projector in site.projectors:
        cv2.fillConvexPoly(lit, np.round(projector.corners / cell - 0.5).astype(np.int32), 1)
    if not lit.any():
        lit[:] = 1
    room = cv2.distanceTransform(np.pad(lit, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
    best = np.argwhere(room == room.max())[:, ::-1]
    middle = best.mean(axis=0)
    nearest = best[np.abs(best - middle).sum(axis=1).argmin()]
    x, y = ((middle if np.abs(nearest - middle).max() < 1 else nearest) + 0.5) * cell
    scale = min((2 * float(room.max()) - 1) / _CELLS, _LARGEST)
    return complex(x, y), cmath.rect(scale, math.radians(site.display.turn))
