"""A picture of the floor as lists of shapes. Places are complex numbers, in metres."""

import cmath
from collections import defaultdict
from dataclasses import dataclass, field

from appliance.display.floor.palette import Colour

Row = tuple[float, ...]
"""The twelve numbers that a shape's shaders take."""

_UNSEEN = 0.004


@dataclass(frozen=True, slots=True)
class DrawList:
    """Shapes to draw. A `part` adds to the same lists, with its own transform and opacity."""

    shapes: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    glyphs: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    silhouettes: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    origin: complex = 0
    axis: complex = 1  # where a step of one along x leads
    opacity: float = 1.0

    def part(self, at: complex = 0, axis: complex = 1, opacity: float = 1.0) -> "DrawList":
        origin = self.origin + self.axis * at
        lists = self.shapes, self.glyphs, self.silhouettes
        return DrawList(*lists, origin, self.axis * axis, self.opacity * opacity)

    def runner(
        self, at: complex, radius: float, opacity: float = 1.0, glow: float = 0.0, wake: complex = 0
    ) -> None:
        """`wake` points where it runs, and is 1 long at speed."""
        reach = radius * 1.2 + 0.22 * glow
        size = radius * abs(self.axis)
        look = (size, opacity * self.opacity, glow, 0, 0, wake.real, wake.imag, 0)
        self._add(self.shapes["runner"], at, reach, reach, opacity, look)

    def tagger(self, at: complex, radius: float, opacity: float = 1.0, angle: float = 0.0) -> None:
        look = (radius * abs(self.axis), opacity * self.opacity, 0, 0, angle, 0, 0, 0)
        self._add(self.shapes["tagger"], at, radius * 1.45, radius * 1.45, opacity, look)

    def arc(
        self,
        at: complex,
        radius: float,
        width: float,
        colour: Colour,
        opacity: float = 1.0,
        share: float = 1.0,
        softness: float = 0.0,
        wake: complex = 0,
    ) -> None:
        look = (*colour, opacity * self.opacity, share, softness, wake.real, wake.imag)
        self._add(self.shapes["arc"], at, radius, width / 2, opacity * (share > 0), look)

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
        self._add(self.shapes["line"], (start + end) / 2, reach, width / 2, opacity, look)

    def frame(self, side: float, width: float, colour: Colour, fill: float) -> None:
        """A square with round corners, about the origin."""
        look = (*colour, self.opacity, cmath.phase(self.axis), width * abs(self.axis), fill, 0)
        self._add(self.shapes["frame"], 0, side / 2, side / 2, 1.0, look)

    def glyph(
        self,
        name: str,
        at: complex,
        height: float,
        colour: Colour,
        opacity: float = 1.0,
        angle: float = 0.0,
        halo: float = 0.3,
    ) -> None:
        """An icon by its name, or any other words."""
        look = (*colour, opacity * self.opacity, angle + cmath.phase(self.axis), halo, 0, 0)
        self._add(self.glyphs[name], at, height / 2, height / 2, opacity, look)

    def silhouette(self, name: str, at: complex, height: float, opacity: float = 1.0) -> None:
        """A dark glyph, over everything else."""
        look = (0, 0, 0, opacity * self.opacity, cmath.phase(self.axis), 0, 0, 0)
        self._add(self.silhouettes[name], at, height / 2, height / 2, opacity, look)

    def _add(
        self, rows: list[Row], at: complex, first: float, second: float, opacity: float, look: Row
    ) -> None:
        if opacity * self.opacity > _UNSEEN:
            place, scale = self.origin + self.axis * at, abs(self.axis)
            rows.append((place.real, place.imag, first * scale, second * scale, *look))
