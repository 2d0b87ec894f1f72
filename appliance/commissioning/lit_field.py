"""Laying the field where the projectors light it, since nobody plays where no circle is drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.camera import Floats
from appliance.errors import UserError
from appliance.site import PlayField

_CELLS = 300  # along the field's longer side
_FARTHEST_MOVE, _MOST_TURN = 0.6, np.radians(15)  # what a tape measure may have got wrong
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


def fit_field(field: PlayField, pictures: Sequence[Floats]) -> LitField:
    """Square with the pictures, as large as planned if they allow, and moved the least."""
    edges = np.concatenate([np.roll(one, 1, axis=0) - one for one in pictures]) @ (1, 1j)
    skew = float(np.angle(np.sum(edges**4 / np.abs(edges) ** 3))) / 4
    turns = [-skew, 0.0] if abs(skew) < _MOST_TURN else [0.0]
    fits = [fit for turn in turns if (fit := _largest(field, pictures, np.exp(1j * turn)))]
    if not fits:
        raise UserError(
            "the picture lights less than 1 x 1 m of the field. Aim the projector at the field."
        )
    largest = max(np.prod(fit.size) for fit in fits)
    return next(fit for fit in fits if np.prod(fit.size) > 0.98 * largest)


def _largest(field: PlayField, pictures: Sequence[Floats], turn: complex) -> LitField | None:
    size = np.array(field.size)
    cell, middle = size.max() / _CELLS, complex(*size / 2)
    margin = round(_FARTHEST_MOVE / cell)
    wanted = np.ceil(size / cell - 1e-6).astype(int)
    turned = LitField(field.size, turn, middle * (1 - turn))
    lit = np.zeros(wanted[::-1] + 2 * margin, np.uint8)
    for corners in pictures:
        cells = (turned.points(corners) / cell + margin - 0.5).clip(-1e5, 1e5)
        cv2.fillConvexPoly(lit, np.round(16 * cells).astype(np.int32), 1, shift=4)
    hairline = np.ones((round(_HAIRLINE / cell) | 1,) * 2, np.uint8)
    closed = cv2.morphologyEx(lit, cv2.MORPH_CLOSE, hairline)
    is_lit = cv2.erode(closed, np.ones((3, 3), np.uint8)) > 0
    columns, rows = max(
        ((min(_widest(is_lit, rows), wanted[0]), rows) for rows in range(1, wanted[1] + 1)),
        key=lambda sides: sides[0] * sides[1],
    )
    width, depth = np.minimum(np.floor(np.array([columns, rows]) * cell * 100 + 1e-6) / 100, size)
    if min(width, depth) < 1:
        return None
    origins = np.argwhere(_filled(_filled(is_lit, rows).T, columns)) - margin
    centred = (wanted - (columns, rows)) / 2
    origin = origins[np.linalg.norm(origins - centred, axis=1).argmin()] * cell
    return LitField((float(width), float(depth)), turn, turned.shift - complex(*origin))


def _filled(cells: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """Where that many cells in a column are all set, by the first of them."""
    sums = np.pad(cells.cumsum(axis=0, dtype=np.int16), ((1, 0), (0, 0)))
    return np.asarray(sums[length:] - sums[:-length] == length)


def _widest(is_lit: NDArray[np.bool_], rows: int) -> int:
    """The most columns that a lit rectangle of so many rows can have."""
    changes = np.flatnonzero(np.diff(np.pad(_filled(is_lit, rows), ((0, 0), (1, 1))).ravel()))
    return int(np.max(changes[1::2] - changes[::2], initial=0))
