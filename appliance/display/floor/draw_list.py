"""A picture of the floor as lists of shapes. Places are complex numbers, in metres."""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.display.floor.lettering import width_of
from appliance.display.floor.palette import WHITE, Colour
from appliance.display.languages import translate

Row = tuple[float, ...]
"""The twelve numbers that a shape's shaders take."""

_UNSEEN = 0.004
_LONGEST_POINT = 0.3  # of a sun
_WORD_EDGE = 0.2  # dark, so that words can be read over a circle

# What is bright lies over what moves, since it would flash each time that it was covered.
Layer = IntEnum(
    "Layer",
    "GROUND UNDERFOOT RUNNERS TAGGERS BADGES BRIGHT STILL_BADGES THINGS PICTURES "
    "SIGNS OVER_SIGNS TOPMOST",
)
Shape = IntEnum("Shape", "TILE FRAME LINE SUN DISC ARC ICON WORDS")


class Batch(NamedTuple):
    """Shapes that are drawn together. A batch lies over those that sort before it."""

    layer: Layer
    shape: Shape
    name: str = ""  # of an icon, or the words themselves


@dataclass(slots=True)
class DrawList:
    """Shapes to draw. A `part` adds to the same lists, with its own transform and opacity."""

    batches: dict[Batch, list[Row]] = field(default_factory=lambda: defaultdict(list))
    origin: complex = 0
    axis: complex = 1  # where a step of one along x leads
    opacity: float = 1.0
    layer: Layer = Layer.GROUND
    language: str = "en"
    brightness: float = 1.0  # of the whole picture
    ground: Colour | None = None  # that the whole picture is first filled with

    def part(
        self, at: complex = 0, axis: complex = 1, opacity: float = 1.0, layer: Layer | None = None
    ) -> "DrawList":
        place = self.origin + self.axis * at, self.axis * axis
        opacity *= self.opacity
        return DrawList(self.batches, *place, opacity, layer or self.layer, self.language)

    def disc(
        self,
        at: complex,
        radius: float,
        colour: Colour,
        opacity: float = 1.0,
        glow: float = 0.0,
        hexagon: float = 0.0,
    ) -> None:
        reach = radius * (1.04 + 0.16 * hexagon + 0.3 * glow) + 0.01
        form = cmath.phase(self.axis), radius * abs(self.axis), min(3 * glow, 0.7), hexagon
        self._add(Shape.DISC, at, reach, reach, opacity, (*colour, opacity * self.opacity, *form))

    def sun(
        self, at: complex, radius: float, colour: Colour, opacity: float = 1.0, angle: float = 0.0
    ) -> None:
        """`radius` lies a third of the way up its points."""
        point = min(0.45 * radius, _LONGEST_POINT)
        look = (*colour, opacity * self.opacity, angle, (radius - point / 3) * abs(self.axis), 0, 0)
        self._add(Shape.SUN, at, radius + 2 * point / 3, radius + 2 * point / 3, opacity, look)

    def arc(
        self,
        at: complex,
        radius: float,
        width: float,
        colour: Colour,
        opacity: float = 1.0,
        share: float = 1.0,
        softness: float = 0.0,
    ) -> None:
        look = (*colour, opacity * self.opacity, share, softness, 0, 0)
        self._add(Shape.ARC, at, radius, width / 2, opacity * (share > 0), look)

    def line(
        self,
        ends: tuple[complex, complex],
        width: float,
        colour: Colour,
        opacity: float = 1.0,
        run: float | None = None,
    ) -> None:
        """With `run` it is dashed, and the dashes have moved that far along."""
        start, end = ends
        angle = cmath.phase((end - start) * self.axis)
        look = (*colour, opacity * self.opacity, angle, run is not None, (run or 0) % 1, 0)
        reach = (abs(end - start) + width) / 2
        self._add(Shape.LINE, (start + end) / 2, reach, width / 2, opacity, look)

    def frame(self, side: float, width: float, colour: Colour, fill: float) -> None:
        """A square with round corners, about the origin."""
        look = (*colour, self.opacity, cmath.phase(self.axis), width * abs(self.axis), fill, 0)
        self._add(Shape.FRAME, 0, side / 2, side / 2, 1.0, look)

    def box(self, size: complex, colour: Colour) -> None:
        """A filled rectangle with round corners, about the origin."""
        look = (*colour, self.opacity, cmath.phase(self.axis), 0, 1, 0)
        self._add(Shape.FRAME, 0, size.real / 2, size.imag / 2, 1.0, look)

    def tiles(self, rows: NDArray[np.float64]) -> None:
        """Hexagons on the floor itself. A row starts with x, y, half the width, 0 and a colour."""
        if len(rows) and self.opacity > _UNSEEN:
            rows[:, 7] = self.opacity
            self.batches[Batch(Layer.GROUND, Shape.TILE)] += rows.tolist()

    def icon(
        self,
        name: str,
        at: complex,
        height: float,
        colour: Colour,
        opacity: float = 1.0,
        angle: float = 0.0,
    ) -> None:
        look = (*colour, opacity * self.opacity, angle + cmath.phase(self.axis), 0, 0, 0)
        self._add(Shape.ICON, at, height / 2, height / 2, opacity, look, name)

    def words(
        self,
        english: str,
        at: complex,
        height: float,
        colour: Colour = WHITE,
        opacity: float = 1.0,
        room: float = math.inf,
        **values: object,
    ) -> None:
        """In the list's language, with `values` put in, and no wider than `room`."""
        text = translate(english, self.language)
        self.text(text.format(**values) if values else text, at, height, colour, opacity, room)

    def text(
        self,
        text: str,
        at: complex,
        height: float,
        colour: Colour = WHITE,
        opacity: float = 1.0,
        room: float = math.inf,
        edge: float = _WORD_EDGE,
    ) -> None:
        """Just as it is given. `height` is that of a capital, unless it must shrink to fit."""
        if text.strip():
            half = min(height, room / max(width_of(text), 0.1)) / 2
            look = (*colour, opacity * self.opacity, cmath.phase(self.axis), edge, 0, 0)
            self._add(Shape.WORDS, at, half, half, opacity, look, text)

    def _add(
        self,
        shape: Shape,
        at: complex,
        first: float,
        second: float,
        opacity: float,
        look: Row,
        name: str = "",
    ) -> None:
        if opacity * self.opacity > _UNSEEN:
            place, scale = self.origin + self.axis * at, abs(self.axis)
            row = (place.real, place.imag, first * scale, second * scale, *look)
            self.batches[Batch(self.layer, shape, name)].append(row)
