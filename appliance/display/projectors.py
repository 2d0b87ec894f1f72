"""Which projectors have a picture, and where on the screen each one's connector is now."""

import logging
import math
import subprocess
import time
from collections.abc import Collection

from appliance.display.connectors import (
    Output,
    arrangement,
    connectors,
    lacks_projector,
    x_outputs,
    xrandr,
)
from appliance.faults.table import Fault
from appliance.site.outputs import Viewport, bound_extents, extent
from appliance.site.schema import REFERENCE_SITE, Projector, Site
from appliance.system.workers import PeriodicWorker

_LOOK_SECONDS, _ARRANGE_SECONDS = 1.0, 5.0

logger = logging.getLogger(__name__)


class Projectors:
    """Watches X's outputs from a thread. On the box it also gives each projector one of its own."""

    def __init__(self, may_arrange: bool) -> None:
        self._may_arrange, self._arranged_at, self._complaint = may_arrange, -math.inf, ""
        self._site: Site = REFERENCE_SITE
        self._outputs: dict[str, Output] = {}
        self._worker: PeriodicWorker | None = None

    def watch(self, site: Site | None) -> None:
        """The first look is taken at once, so that no picture is drawn on the wrong projector."""
        self._site = site or REFERENCE_SITE
        self._look()
        self._worker = self._worker or PeriodicWorker(self._look)

    def layout(self, site: Site | None, dark: Collection[int]) -> "Layout":
        self._site = site or REFERENCE_SITE
        return Layout(self._site, self._outputs, dark)

    def _look(self) -> float:
        sizes = {
            name: its and its[2:] for name, its in bound_extents(self._site.projectors).items()
        }
        try:
            self._outputs = x_outputs()
            now = time.monotonic()
            options = arrangement(self._outputs, sizes) if self._may_arrange and sizes else []
            if options and now - self._arranged_at > _ARRANGE_SECONDS:
                self._arranged_at = now
                xrandr(*options)
                self._outputs = x_outputs()
        except (OSError, subprocess.SubprocessError) as error:
            if (
                complaint := str(getattr(error, "stderr", None) or error).strip()
            ) != self._complaint:
                logger.warning("xrandr failed: %s", complaint)
                self._complaint = complaint
        return _LOOK_SECONDS


class Layout:
    """A site's projectors on the outputs as they are. With no outputs known, it trusts the site."""

    def __init__(self, site: Site, outputs: dict[str, Output], dark: Collection[int]) -> None:
        projectors = site.projectors
        self.places = {n: one.place for n, one in outputs.items() if one.is_connected and one.place}
        self._outputs, self._extents = outputs, bound_extents(projectors) if outputs else {}
        self._troubles = {
            number: trouble
            for number, one in enumerate(projectors)
            if one.connector in self._extents and (trouble := self._trouble(number, one.connector))
        }
        self.unlit = tuple(self._troubles)
        moved = {n: self._moved(one) for n, one in enumerate(projectors) if n not in self._troubles}
        # What is said to be dark is still drawn if nothing else is, in case that is wrong.
        lit = tuple(one for n, one in moved.items() if n not in dark) or tuple(moved.values())
        self.is_blank = bool(projectors) and not lit
        self.site = site.model_copy(update={"projectors": lit})

    @property
    def faults(self) -> list[Fault]:
        troubles = list(self._troubles.values())
        if self.is_blank or lacks_projector(connectors()):
            return [Fault("no-projector", "; ".join(one.detail for one in troubles))]
        return troubles

    def screen(self, window: tuple[int, int]) -> tuple[int, int] | None:
        """The size of the projectors' screen, which no other monitor is a part of."""
        if not self._extents:
            return window
        fixed = [one for one in self._extents.values() if one]
        own = self.places.get(next(iter(self._extents)))
        return extent([(0, 0, 0, 0), *fixed])[2:] if fixed else own and own[2:]

    def _trouble(self, number: int, name: str | None) -> Fault | None:
        assert name
        label, wanted = f"projector-{number + 1}", self._extents[name]
        if name not in self._outputs or not self._outputs[name].is_connected:
            spare = [n for n, one in self._outputs.items() if one.is_connected]
            others = ", ".join(one for one in spare if one not in self._extents)
            seen = f"nothing is on {name}" + f", but something is on {others}" * bool(others)
            return Fault("projector-missing", seen, label)
        if name not in self.places:
            return Fault("projector-dark", f"{name} is sent no picture", label)
        if wanted and wanted[2:] != self.places[name][2:]:
            sizes = "{} x {}, not {} x {}".format(*self.places[name][2:], *wanted[2:])
            return Fault("projector-dark", f"{name} is at {sizes}", label)
        return None

    def _moved(self, projector: Projector) -> Projector:
        if not projector.connector or projector.connector not in self._extents:
            return projector
        viewport: Viewport = self.places[projector.connector]
        if projector.viewport and (whole := self._extents[projector.connector]):
            left, top, *size = projector.viewport
            viewport = (
                left - whole[0] + viewport[0],
                top - whole[1] + viewport[1],
                size[0],
                size[1],
            )
        return projector.model_copy(update={"viewport": viewport})
