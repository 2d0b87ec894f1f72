"""Pictures and words as distance fields, which stay sharp at any size on the floor."""

import cmath
import math
from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageFont

from appliance.display.floor.lettering import CAPITAL, written
from appliance.display.floor.looks import ICON_FAMILIES, icon_font_file, icon_letters

QR = "qr:"  # begins the name of a QR code, which goes on with its rows of 0 and 1

_UNIT = 128  # pixels from an icon's middle to its edge
_SPREAD = 12  # pixels of distance kept on either side of an outline

_Stroke = Sequence[complex]
"""Points from -1 to 1, with the imaginary axis upward."""


class _Pen:
    def __init__(self) -> None:
        self.mask = np.zeros((2 * (_UNIT + _SPREAD),) * 2, np.uint8)
        self.ink = 255

    def stroke(self, path: _Stroke, width: float) -> None:
        cv2.polylines(self.mask, [self._pixels(path)], False, self.ink, round(width * _UNIT), 8, 4)

    def fill(self, path: _Stroke, rounding: float = 0.08) -> None:
        cv2.fillPoly(self.mask, [self._pixels(path)], self.ink, 8, 4)
        self.stroke([*path, path[0]], rounding)

    def dot(self, centre: complex, radius: float) -> None:
        self.stroke([centre, centre], 2 * radius)

    def arrow(self, tail: complex, tip: complex, width: float) -> None:
        back = (tail - tip) / abs(tail - tip) * width * 1.5
        self.stroke([tail, tip + back], width)
        self.fill([tip, tip + back * (1 + 0.9j), tip + back * (1 - 0.9j)])

    def stamp(self, name: str) -> None:
        """An icon of a font, as "fa:cat", as large as fits the circle from -1 to 1."""
        family, _, icon = name.partition(":")
        if family not in ICON_FAMILIES or icon not in icon_letters(family):
            family, icon = "fa", "question"  # another package's game may name anything
        bitmap = _icon_font(family).getmask(icon_letters(family)[icon])
        shape = np.array(bitmap, np.uint8).reshape(bitmap.size[::-1])
        middle, radius = cv2.minEnclosingCircle(cv2.findNonZero(shape))
        move = cv2.getRotationMatrix2D(middle, 0, _UNIT / radius)
        move[:, 2] += _UNIT + _SPREAD - np.array(middle)
        self.mask[cv2.warpAffine(shape, move, self.mask.shape) > 127] = self.ink

    def _pixels(self, path: _Stroke) -> NDArray[np.int32]:
        points = np.conj(path) * _UNIT + (_UNIT + _SPREAD) * (1 + 1j)
        return np.array(np.round(np.c_[points.real, points.imag] * 16), np.int32)  # in sixteenths


def _around(count: int, start: complex = 1j) -> list[complex]:
    return [start * cmath.rect(1, math.tau * step / count) for step in range(count)]


def _bow(radius: float, start: float, end: float, centre: complex = 0) -> list[complex]:
    return [centre + cmath.rect(radius, math.radians(at)) for at in np.linspace(start, end, 30)]


def _star(pen: _Pen, points: int = 5, waist: float = 0.48) -> None:
    pen.fill([tip * (0.92, waist)[step % 2] for step, tip in enumerate(_around(2 * points))], 0.14)


def _person(pen: _Pen, at: complex = 0, size: float = 1.0) -> None:
    pen.dot(at + 0.7j * size, 0.26 * size)
    pen.stroke([at + 0.2j * size, at - 0.2j * size], 0.42 * size)
    for side in (-1, 1):
        pen.stroke([at + 0.28j * size, at + (0.52 * side - 0.05j) * size], 0.19 * size)
        hip, foot = 0.1 * side - 0.2j, 0.26 * side - 0.86j
        pen.stroke([at + hip * size, at + foot * size], 0.21 * size)


def _pawn(pen: _Pen) -> None:
    """A person with no limbs, which would flicker over the floor as it moved."""
    pen.dot(0.52j, 0.42)
    pen.fill([0.66 - 0.8j, *_bow(0.66, 0, 180, -0.68j), -0.66 - 0.8j])


def _crowd(pen: _Pen) -> None:
    for place in (-0.68 + 0.48j, 0.48j, 0.68 + 0.48j, -0.68 - 0.52j, -0.52j, 0.68 - 0.52j):
        _person(pen, place, 0.45)


def _hand(pen: _Pen) -> None:
    """Reaching to the right."""
    pen.stroke([-0.85, -0.3], 0.3)
    pen.dot(-0.02, 0.38)
    for tip in (0.72 + 0.42j, 0.88 + 0.12j, 0.84 - 0.19j, 0.64 - 0.47j):
        pen.stroke([0.1 + 0.55j * tip.imag, tip], 0.19)
    pen.stroke([-0.12 + 0.2j, 0.14 + 0.7j], 0.21)


def _foot(pen: _Pen, side: int) -> None:
    pen.fill([0.1j - 0.1 * side, 0.06j + 0.12 * side, -0.72j + 0.02 * side], 0.44)
    for toe, (across, up) in enumerate([(-0.24, 0.68), (0.06, 0.66), (0.28, 0.55), (0.44, 0.38)]):
        pen.dot(complex(across * side, up), 0.16 if toe == 0 else 0.105)


def _snowflake(pen: _Pen) -> None:
    for arm in _around(6):
        pen.stroke([0, 0.92 * arm], 0.12)
        pen.stroke([arm * (0.76 + 0.22j), arm * 0.54, arm * (0.76 - 0.22j)], 0.1)


def _shield(pen: _Pen) -> None:
    half = [0.92j, 0.36 + 0.74j, 0.74 + 0.68j, 0.72, 0.6 - 0.38j, 0.34 - 0.7j, -0.92j]
    pen.fill([*half, *(-point.conjugate() for point in reversed(half))])
    pen.ink = 0
    pen.fill([0.03j + tip * (0.42, 0.2)[step % 2] for step, tip in enumerate(_around(10))], 0.04)


def _resize(pen: _Pen, tail: float, tip: float) -> None:
    for way in _around(4, cmath.sqrt(1j)):
        pen.arrow(tail * way, tip * way, 0.25)


def _heart(pen: _Pen, at: complex = 0, size: float = 1.0) -> None:
    outline = [-0.85j, *_bow(0.46, -40, 160, 0.43 + 0.35j), *_bow(0.46, 20, 220, -0.43 + 0.35j)]
    pen.fill([at + size * point for point in outline], 0.08 * size)


def _care(pen: _Pen) -> None:
    """A hand that says stop, with a heart in it."""
    pen.stamp("fa:hand")
    pen.ink = 0
    _heart(pen, 0.1 - 0.42j, 0.36)


def _moon(pen: _Pen) -> None:
    pen.dot(0, 0.92)
    pen.ink = 0
    pen.dot(0.45 + 0.3j, 0.74)


def _strokes(width: float, *paths: _Stroke) -> Callable[[_Pen], None]:
    def draw(pen: _Pen) -> None:
        for path in paths:
            pen.stroke(path, width)

    return draw


ICONS: dict[str, Callable[[_Pen], None]] = {
    "arrow": lambda pen: pen.fill([0.9, -0.7 + 0.8j, -0.3, -0.7 - 0.8j], 0.16),
    "bigger": lambda pen: _resize(pen, 0.34, 1.15),
    "care": _care,
    "cross": _strokes(0.36, [-0.65 - 0.65j, 0.65 + 0.65j], [-0.65 + 0.65j, 0.65 - 0.65j]),
    "crowd": _crowd,
    "hand": _hand,
    "heart": _heart,
    "left foot": lambda pen: _foot(pen, -1),
    "moon": _moon,
    "pause": _strokes(0.46, [-0.42 - 0.65j, -0.42 + 0.65j], [0.42 - 0.65j, 0.42 + 0.65j]),
    "pawn": _pawn,
    "person": _person,
    "pointer": lambda pen: pen.arrow(-0.7, 0.92, 0.46),
    "right foot": lambda pen: _foot(pen, 1),
    "shield": _shield,
    "smaller": lambda pen: _resize(pen, 1.1, 0.24),
    "snowflake": _snowflake,
    "sparkle": lambda pen: _star(pen, 4, 0.26),
    "star": _star,
    "tick": _strokes(0.36, [-0.75, -0.25 - 0.55j, 0.78 + 0.6j]),
}


def icon_field(name: str) -> tuple[NDArray[np.uint8], float]:
    """Its distance field, and its height in pixels."""
    if name.startswith(QR):
        return _qr_field(name.removeprefix(QR).split())
    pen = _Pen()
    if name in ICONS:
        ICONS[name](pen)
    else:
        pen.stamp(name)
    return _distance_field(pen.mask), 2 * _UNIT


def _qr_field(rows: Sequence[str]) -> tuple[NDArray[np.uint8], float]:
    """Its light modules, with the four all round that a scanner needs."""
    light = np.pad([[bit == "0" for bit in row] for row in rows], 4, constant_values=True)
    mask = np.kron(light, np.full((_SPREAD, _SPREAD), 255, np.uint8))
    return _distance_field(np.pad(mask, _SPREAD)), len(mask)


def text_field(text: str) -> tuple[NDArray[np.uint8], float]:
    """Its distance field, and a capital's height in pixels."""
    return _distance_field(written(text, _SPREAD)), CAPITAL


def _distance_field(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    inside, outside = (
        cv2.distanceTransform(part.astype(np.uint8), cv2.DIST_L2, 5)
        for part in (mask > 127, mask <= 127)
    )
    depths = cv2.GaussianBlur(inside - outside, (0, 0), 1.2)  # smooths the mask's steps
    return np.clip(128 + depths * (128 / _SPREAD), 0, 255).astype(np.uint8)


@cache
def _icon_font(family: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(icon_font_file(family), 2 * _UNIT)
