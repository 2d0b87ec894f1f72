"""Laying the field where the projectors light it, since nobody plays where no circle is drawn."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.model.errors import UserError
from appliance.site.schema import PlayField
from native.arrays import Floats

_CELLS = 300  # along the field's longer side
_FARTHEST_MOVE, _MOST_TURN = 0.6, np.radians(15)  # what a tape measure may have got wrong
_AS_GOOD = 0.998
_HAIRLINE = 0.1  # between two pictures, which a circle spans


class LitField(NamedTuple):
    """The field's size, and what takes the old coordinates to its own."""

    size: tuple[float, float]
    turn: complex
    shift: complex

    def place(self, old: complex) -> complex:
        return self.turn * old + self.shift

    def points(self, old: Floats) -> Floats:
        places = self.turn * (old @ (1, 1j)) + self.shift
        return np.column_stack([places.real, places.imag])


def fit_field(field: PlayField, pictures: Sequence[Floats], views: Sequence[Floats]) -> LitField:
    """As much as can be of the planned field, lit and in the sensors' views, moved the least.

    A tape measure's axes are askew, so it is laid square with the pictures or else with the views.
    """
    turns = [-skew for skew in (_skew(pictures), _skew(views), 0.0) if abs(skew) < _MOST_TURN]
    fits = [fit for turn in turns if (fit := _best(field, pictures, views, np.exp(1j * turn)))]
    if not fits:
        raise UserError(
            "the picture lights less than 1 x 1 m of the field. Aim the projector at the field."
        )
    most = max(seen for seen, _ in fits)
    return next(fit for seen, fit in fits if seen >= _AS_GOOD * most)


def _skew(shapes: Sequence[Floats]) -> float:
    """Radians from the nearest axis, of their edges on average."""
    edges = np.concatenate([np.roll(one, 1, axis=0) - one for one in shapes]) @ (1, 1j)
    return float(np.angle(np.sum(np.abs(edges) * np.exp(4j * np.angle(edges))))) / 4


def _best(
    field: PlayField, pictures: Sequence[Floats], views: Sequence[Floats], turn: complex
) -> tuple[float, LitField] | None:
    """For one turn: how many of its cells are in view, and the field."""
    size = np.array(field.size)
    cell, middle = size.max() / _CELLS, complex(*size / 2)
    margin, wanted = round(_FARTHEST_MOVE / cell), np.ceil(size / cell - 1e-6).astype(int)
    turned = LitField(field.size, turn, middle * (1 - turn))

    def covered(shapes: Sequence[Floats]) -> NDArray[np.uint8]:
        return raster([turned.points(one) / cell + margin for one in shapes], wanted + 2 * margin)

    hairline = np.ones((round(_HAIRLINE / cell) | 1,) * 2, np.uint8)
    lit = cv2.morphologyEx(covered(pictures), cv2.MORPH_CLOSE, hairline)
    lit = cv2.erode(lit, np.ones((3, 3), np.uint8))
    columns, rows = _largest(lit, *wanted)
    width, depth = np.minimum(np.floor(np.array([columns, rows]) * cell * 100 + 1e-6) / 100, size)
    if min(width, depth) < 1:
        return None
    seen = _counts(covered(views), columns, rows)
    seen[_counts(lit, columns, rows) < columns * rows] = -1
    origins = np.argwhere(_AS_GOOD * seen.max() <= seen.T) - margin
    centred = (wanted - (columns, rows)) / 2
    origin = origins[np.linalg.norm(origins - centred, axis=1).argmin()] * cell
    return seen.max(), LitField((float(width), float(depth)), turn, turned.shift - complex(*origin))


def raster(shapes: Sequence[Floats], size: Sequence[int]) -> NDArray[np.uint8]:
    """1 where a convex shape lies. Corners are in cells; the size is columns and rows."""
    cells = np.zeros(size[::-1], np.uint8)
    for corners in filter(len, shapes):
        sixteenths = np.round(16 * (corners - 0.5).clip(-1e5, 1e5)).astype(np.int32)
        cv2.fillConvexPoly(cells, sixteenths, 1, shift=4)
    return cells


def _counts(cells: NDArray[Any], columns: int, rows: int) -> NDArray[np.int32]:
    """How many are set in each rectangle of that size, by its first cell."""
    sums = cv2.integral(cells)
    strips = sums[rows:] - sums[:-rows]
    return np.asarray(strips[:, columns:] - strips[:, :-columns], np.int32)


def _largest(lit: NDArray[Any], most_columns: int, most_rows: int) -> tuple[int, int]:
    """The columns and rows of the largest lit rectangle."""
    best = (0, 0)
    for rows in range(most_rows, 0, -1):
        if most_columns * rows <= best[0] * best[1]:
            break
        is_full = np.pad(_counts(lit, 1, rows) == rows, ((0, 0), (1, 1)))
        changes = np.flatnonzero(np.diff(is_full.ravel()))
        columns = min(int(np.max(changes[1::2] - changes[::2], initial=0)), most_columns)
        best = max(best, (columns, rows), key=math.prod)
    return best
