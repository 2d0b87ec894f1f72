"""A fault in words on the floor, with the code that staff read out to the technician."""

from typing import Any

import numpy as np
import pyglet
from pyglet import gl

from appliance.display.gl.projection import Projection
from appliance.faults.table import Fault

ONSET_SECONDS = 2.0  # a fault that passes sooner is never shown
FADE_SECONDS = 1.0

_PAGE = (1600, 900)  # the text is laid out on this, and scaled to the picture
_FONT = "DejaVu Sans"
_PALE, _SOFT = (225, 235, 255), (150, 180, 225)


def notice_lines(fault: Fault) -> list[tuple[str, int, int, tuple[int, int, int]]]:
    """Text, size, height on the page and colour. During play it is one line, out of the way."""
    if fault.severity == "degraded":
        return [(f"Please tell the staff: {fault.label}", 22, 60, _SOFT)]
    headline = "Tag starts soon" if fault.code == "starting" else "Tag is taking a break"
    return [
        (headline, 64, 540, _PALE),
        (fault.advice.cause, 32, 425, _SOFT),
        (f"Code: {fault.label}", 32, 340, _PALE),
    ]


class FaultNotice:
    """Draws a fault's text. One fades out before the next, so a flapping one cannot flash."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self._shown: Fault | None = None
        self._labels: list[Any] = []
        self._wanted: Fault | None = None
        self._wanted_since = self._stepped_at = self._opacity = 0.0

    @property
    def is_break(self) -> bool:
        return bool(self._shown and self._shown.severity == "down")

    def step(self, fault: Fault | None, now: float) -> None:
        wanted = None
        if fault and fault.severity != "note":
            wanted = Fault(fault.code, sensor=fault.sensor, is_survived=fault.is_survived)
        if wanted != self._wanted:
            self._wanted, self._wanted_since = wanted, now
        change, self._stepped_at = (now - self._stepped_at) / FADE_SECONDS, now
        if wanted != self._shown:
            self._opacity = max(self._opacity - change, 0.0)
            if not self._opacity and now - self._wanted_since >= ONSET_SECONDS:
                self._lay_out(wanted)
        elif wanted:
            self._opacity = min(self._opacity + change, 1.0)

    def draw(self, projection: Projection, screen_height: int) -> None:
        """Draws the text upright in the projector's picture, also by way of a mirror."""
        if not self._opacity:
            return
        gl.glViewport(*projection.gl_viewport(screen_height))
        width, height = projection.viewport[2:]
        scale = min(width / _PAGE[0], height / _PAGE[1])
        half_width = np.sign(np.linalg.det(projection.homography)) * width / scale / 2
        margin = (height / scale - _PAGE[1]) / 2
        before = self._window.projection
        self._window.projection = pyglet.math.Mat4.orthogonal_projection(
            -half_width, half_width, -margin, _PAGE[1] + margin, -1, 1
        )
        for label in self._labels:
            label.opacity = round(255 * self._opacity)
            label.draw()
        self._window.projection = before

    def _lay_out(self, fault: Fault | None) -> None:
        for label in self._labels:
            label.delete()
        style = {"font_name": _FONT, "anchor_x": "center", "anchor_y": "center"}
        self._shown = fault
        self._labels = [
            pyglet.text.Label(text, y=y, font_size=size, color=colour, **style)
            for text, size, y, colour in (notice_lines(fault) if fault else ())
        ]
