"""Instructions, marks and the test pattern, for the installer."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyglet
from pyglet import gl, shapes

from appliance.display.gl.projection import Projection
from appliance.display.screen import Window
from appliance.model.scene import Guide
from appliance.site.schema import Site

_HEIGHT = 900  # everything is laid out on a page of this height, and scaled to the picture
_FONT = "DejaVu Sans"
_PALE, _SOFT, _MARK, _MASK = (235, 240, 255), (120, 150, 200), (255, 225, 60), (255, 130, 200)
_MARK_RADIUS = 70  # wide enough to reach beyond a body's shadow


class GuidePainter:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._pages: list[_Page] = []
        self._shown: object = None

    def draw(self, guide: Guide | None, site: Site, pictures: Sequence[Projection]) -> None:
        if not guide:
            return
        viewports = [picture.viewport for picture in pictures]
        wanted = (guide.headline, guide.advice, guide.mark, guide.has_pattern, site, viewports)
        if wanted != self._shown:
            for page in self._pages:
                page.delete()
            self._shown = wanted
            self._pages = [_Page(guide, site, *pair) for pair in enumerate(pictures)]
        before = self._window.projection
        for page, picture in zip(self._pages, pictures, strict=True):
            gl.glViewport(*picture.gl_viewport(self._window.get_framebuffer_size()[1]))
            self._window.projection = pyglet.math.Mat4.orthogonal_projection(
                -page.half[0], page.half[0], -page.half[1], page.half[1], -1, 1
            )
            page.draw(guide.progress)
        self._window.projection = before


class _Page:
    """One projector's picture, with its origin in the middle. Words read right through a mirror."""

    def __init__(self, guide: Guide, site: Site, number: int, picture: Projection) -> None:
        width, height = picture.viewport[2:]
        mirror = math.copysign(1, np.linalg.det(picture.homography))
        self.half = (mirror * _HEIGHT * width / height / 2, _HEIGHT / 2)
        self._homography, self._batch = picture.homography, pyglet.graphics.Batch()
        self._parts: list[Any] = []
        mark = guide.mark if guide.mark and guide.mark.projector == number else None
        words_at = -math.copysign(250, mark.up) if mark else 30.0
        if guide.has_pattern:
            self._pattern(site)
        elif mark or not guide.mark:
            self._words(guide.headline, 0, words_at + 40, 52, _PALE)
            self._words(guide.advice, 0, words_at - 30, 26, _PALE)
        if mark:
            self._mark(mark.across * self.half[0], mark.up * self.half[1])
        self._bar = shapes.Rectangle(-300, words_at + 100, 0, 14, _PALE, batch=self._batch)
        self._parts.append(self._bar)
        if guide.headline and (mark or not guide.mark):
            self._line((-300, words_at + 98), (300, words_at + 98), 3, _SOFT)

    def draw(self, progress: float) -> None:
        self._bar.width = 600 * min(max(progress, 0.0), 1.0)
        self._batch.draw()

    def delete(self) -> None:
        for part in self._parts:
            part.delete()

    def _words(self, text: str, x: float, y: float, size: int, colour: tuple[int, ...]) -> None:
        anchors = {"anchor_x": "center", "anchor_y": "top" if size < 30 else "center"}
        block = {"width": int(1.8 * abs(self.half[0])), "multiline": True, "align": "center"}
        font = {"font_name": _FONT, "font_size": size, "color": colour}
        label = pyglet.text.Label(text, x, y, batch=self._batch, **anchors, **block, **font)
        self._parts.append(label)

    def _line(
        self, start: Sequence[float], end: Sequence[float], width: float, colour: tuple[int, ...]
    ) -> None:
        self._parts.append(shapes.Line(*start, *end, width, colour, batch=self._batch))

    def _mark(self, x: float, y: float) -> None:
        for radius in (_MARK_RADIUS, _MARK_RADIUS / 3):
            ring = shapes.Arc(x, y, radius, 96, thickness=8, color=_MARK, batch=self._batch)
            self._parts.append(ring)
        self._line((x - 2 * _MARK_RADIUS, y), (x + 2 * _MARK_RADIUS, y), 4, _MARK)
        self._line((x, y - 2 * _MARK_RADIUS), (x, y + 2 * _MARK_RADIUS), 4, _MARK)

    def _pattern(self, site: Site) -> None:
        width, depth = site.field.size
        for x in range(1, math.ceil(width)):
            self._on_floor([(x, 0), (x, depth)], 2, _SOFT)
        for y in range(1, math.ceil(depth)):
            self._on_floor([(0, y), (width, y)], 2, _SOFT)
        for corners in (mask.outline for mask in site.masks):
            self._on_floor([*corners, corners[0], corners[2]], 3, _MASK)  # with a diagonal
        places = {"0, 0": (0.4, 0.4), "x": (width - 0.4, 0.4), "y": (0.4, depth - 0.4)}
        for text, place in places.items():
            if at := self._pixels([place]):
                self._words(text, at[0][0], at[0][1], 30, _MARK)
        for sensor in site.sensors:
            for across, up in self._pixels([sensor.position[:2]]):
                self._parts.append(shapes.Circle(across, up, 7, color=_PALE, batch=self._batch))
                self._words(sensor.name, across, up - 12, 18, _PALE)

    def _on_floor(
        self, places: Sequence[tuple[float, float]], width: float, colour: tuple[int, ...]
    ) -> None:
        for start, end in pairwise(self._pixels(places)):
            self._line(start, end, width, colour)

    def _pixels(self, places: Sequence[tuple[float, float]]) -> list[list[float]]:
        """Without those beyond a keystone's horizon."""
        points = np.column_stack([places, [1] * len(places)]) @ self._homography.T
        points = points[points[:, 2] > 0.01]
        return list((points[:, :2] / points[:, 2:] * self.half).tolist())
