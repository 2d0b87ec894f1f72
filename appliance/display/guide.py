"""Instructions, marks and the test pattern, for the installer."""

from collections.abc import Sequence

from appliance.display.projection import Projection
from appliance.display.screen import Window
from appliance.guide import Guide
from appliance.site import Site


class GuidePainter:
    def __init__(self, window: Window) -> None:
        self._window = window

    def draw(
        self, guide: Guide | None, site: Site, pictures: Sequence[Projection], now: float
    ) -> None:
        pass
