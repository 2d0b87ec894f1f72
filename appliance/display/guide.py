"""Instructions, marks and the test pattern, for the installer."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.lettering import wrapped
from appliance.display.floor.palette import Colour
from appliance.display.gl.projection import Projection
from appliance.display.gl.renderer import FloorRenderer
from appliance.display.page import PALE, SOFT, Page
from appliance.model.scene import Guide, Point
from appliance.site.schema import Site

_MARK: Colour = (1.0, 0.88, 0.24)
_MASK: Colour = (1.0, 0.51, 0.78)
_MARK_RADIUS = 0.7  # wide enough to reach beyond a body's shadow
_ADVICE_HEIGHT = 0.25


def draw_guide(
    renderer: FloorRenderer, guide: Guide, site: Site, pictures: Sequence[Projection], height: int
) -> None:
    for number, picture in enumerate(pictures):
        page, draw_list = Page(picture), DrawList()
        mark = guide.mark if guide.mark and guide.mark.projector == number else None
        words = draw_list.part(-1j * math.copysign(2.5, mark.up) if mark else 0.3j)
        if guide.has_pattern:
            _draw_pattern(draw_list, site, picture, page)
        elif mark or not guide.mark:
            words.text(guide.headline, 0.4j, 0.5, PALE, room=page.room)
            for row, line in enumerate(wrapped(guide.advice, page.room / _ADVICE_HEIGHT)):
                words.text(line, -0.5j - 0.42j * row, _ADVICE_HEIGHT, PALE, room=page.room)
        if mark:
            _draw_mark(draw_list.part(page.place(mark.across, mark.up)))
        if guide.progress > 0:
            words.line((-3 + 1.1j, -3 + 6 * min(guide.progress, 1.0) + 1.1j), 0.15, PALE)
        if guide.headline and (mark or not guide.mark):
            words.line((-3 + 1j, 3 + 1j), 0.04, SOFT)
        renderer.draw(draw_list, [page.projection], height)


def _draw_mark(draw_list: DrawList) -> None:
    for radius in (_MARK_RADIUS, _MARK_RADIUS / 3):
        draw_list.arc(0, radius, 0.08, _MARK)
    for arm in (2 * _MARK_RADIUS, 2j * _MARK_RADIUS):
        draw_list.line((-arm, arm), 0.05, _MARK)


def _draw_pattern(draw_list: DrawList, site: Site, picture: Projection, page: Page) -> None:
    def on_page(*places: Point) -> list[complex]:
        """Without those beyond a keystone's horizon."""
        points = np.column_stack([places, [1] * len(places)]) @ picture.homography.T
        return [page.place(x / w, y / w) for x, y, w in points if w > 0.01]

    width, depth = site.field.size
    grid = [((x, 0.0), (x, depth)) for x in range(1, math.ceil(width))]
    for line in [*grid, *(((0.0, y), (width, y)) for y in range(1, math.ceil(depth)))]:
        for ends in pairwise(on_page(*line)):
            draw_list.line(ends, 0.035, SOFT)
    for corners in (mask.outline for mask in site.masks):
        for ends in pairwise(on_page(*corners, corners[0], corners[2])):  # with a diagonal
            draw_list.line(ends, 0.045, _MASK)
    for text, place in {
        "0, 0": (0.4, 0.4),
        "x": (width - 0.4, 0.4),
        "y": (0.4, depth - 0.4),
    }.items():
        for at in on_page(place):
            draw_list.text(text, at, 0.3, _MARK)
    for sensor in site.sensors:
        for at in on_page(sensor.position[:2]):
            draw_list.disc(at, 0.07, PALE)
            draw_list.text(sensor.name, at - 0.28j, 0.18, PALE)
