"""A fault in words on the floor, with the code that staff read out to the technician."""

from appliance.display.floor.draw_list import DrawList
from appliance.display.gl.projection import Projection
from appliance.display.gl.renderer import FloorRenderer
from appliance.display.languages import N_
from appliance.display.page import PALE, SOFT, Page
from appliance.faults.table import Fault

ONSET_SECONDS = 2.0  # a fault that passes sooner is never shown
FADE_SECONDS = 1.0


def write_notice(page: DrawList, fault: Fault, room: float) -> None:
    """During play it is one line, out of the way."""
    if fault.severity == "degraded":
        page.words(
            N_("Please tell the staff: {code}"), -3.9j, 0.22, SOFT, 1, room, code=fault.label
        )
        return
    is_starting = fault.code == "starting"
    page.icon("fa:hourglass-half" if is_starting else "fa:wrench", 2.5j, 1.6, SOFT)
    headline = N_("Tag starts soon") if is_starting else N_("Tag is taking a break")
    page.words(headline, 0.9j, 0.62, PALE, room=room)
    page.words(fault.advice.cause, -0.25j, 0.3, SOFT, room=room)
    page.words(N_("Code: {code}"), -1.1j, 0.3, PALE, room=room, code=fault.label)


class FaultNotice:
    """Draws a fault's text. One fades out before the next, so a flapping one cannot flash."""

    def __init__(self, renderer: FloorRenderer) -> None:
        self._renderer = renderer
        self._shown: Fault | None = None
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
                self._shown = wanted
        elif wanted:
            self._opacity = min(self._opacity + change, 1.0)

    def draw(self, picture: Projection, screen_height: int, language: str = "en") -> None:
        if self._shown and self._opacity:
            page, draw_list = Page(picture), DrawList(opacity=self._opacity, language=language)
            write_notice(draw_list, self._shown, page.room)
            self._renderer.draw(draw_list, [page.projection], screen_height)
