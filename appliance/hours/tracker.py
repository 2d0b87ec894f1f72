"""Opening and closing as they happen: by the hours, staff's override, and an installer at work."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from appliance.faults.table import Fault, FaultError
from appliance.hours.override import Override, lasting, override_path, read_override, write_override
from appliance.hours.schedule import Opening, opening_at
from appliance.model.errors import UserError
from appliance.site.hours import OpeningHours
from appliance.system.clock import trusted_date

_WARM_UP = timedelta(minutes=1)  # for the projector, ahead of opening
_AFTER_GUIDE_SECONDS = 60.0
_LOOK_SECONDS = 0.25
_KEPT_FOR = timedelta(minutes=1)  # finding the next change may mean going through a year

logger = logging.getLogger(__name__)


class HoursTracker:
    """Follows whether the playground is open. It sets no timer, so the date may jump."""

    def __init__(self, site_file: Path, date: Callable[[], datetime | None] = trusted_date) -> None:
        self._override_path, self._date = override_path(site_file), date
        self.opening = self._planned = Opening(True, "always")
        self.faults: list[Fault] = []
        self._looked_at = self._guided_at = -math.inf
        self._rules: tuple[OpeningHours | None, Override | None] = (None, None)
        self._planned_at: datetime | None = None
        self._opens_soon = self._has_installer = False
        self._writer = ThreadPoolExecutor(1, "override")  # a slow disk must not delay a tick
        self._ordered: tuple[Override | None, Future[None]] | None = None  # until it is stored

    @property
    def wants_light(self) -> bool:
        return self.opening.is_open or self._opens_soon

    @property
    def seconds_until_change(self) -> float:
        until, now = self.opening.until, self._date()
        return (until - now).total_seconds() if until and now else math.inf

    def override(self, is_open: bool | None, seconds: float | None) -> None:
        """It holds at once, and is stored as `tagfloor hours` would. None ends the override."""
        hours, now = self._rules[0], self._date()
        if not now:
            raise UserError("the box's date is wrong, so opening hours are not followed.")
        zone = hours.zone if hours else None
        self._store(None if is_open is None else lasting(is_open, seconds, now, zone))
        self._plan(hours)
        self._follow_plan()

    def poll(
        self, hours: OpeningHours | None, t: float, has_guide: bool, has_frame_reader: bool
    ) -> None:
        """`t` is on the monotonic clock."""
        if has_guide:
            self._guided_at = t
        if t - self._looked_at >= _LOOK_SECONDS:
            self._looked_at = t
            self._plan(hours)
        self._has_installer = has_frame_reader or t - self._guided_at < _AFTER_GUIDE_SECONDS
        self._follow_plan()

    def _follow_plan(self) -> None:
        opening = self._planned
        if not opening.is_open and self._has_installer:
            opening = Opening(True, "installer")
        if opening != self.opening:
            state = "open" if opening.is_open else "closed"
            until = f" until {opening.until:%a %Y-%m-%d %H:%M %Z}" if opening.until else ""
            logger.info("%s (%s)%s", state, opening.cause, until)
        self.opening = opening

    def _store(self, override: Override | None) -> None:
        self._ordered = override, self._writer.submit(write_override, self._override_path, override)

    def _override(self) -> Override | None:
        if self._ordered:
            override, storing = self._ordered
            if not storing.done():
                return override
            if storing.exception():  # a full disk, which has a fault of its own
                self._store(override)
                return override
        self._ordered = None
        return read_override(self._override_path)

    def _plan(self, hours: OpeningHours | None) -> None:
        try:
            override, self.faults = self._override(), []
        except FaultError as error:
            override, self.faults = None, [error.fault]
        if not (now := self._date()):
            self._planned, self._planned_at = Opening(True, "clock" if hours else "always"), None
            self.faults += [Fault("hours-ignored")] * bool(hours)
            return
        rules = hours, override if override and override.holds(now) else None
        if rules != self._rules or not self._still_holds(now):
            time.tzset()  # the box's zone may have been set meanwhile
            self._rules, self._planned_at = rules, now
            self._planned = opening_at(now, *rules)
        until = self._planned.until
        self._opens_soon = bool(until and until - now <= _WARM_UP)

    def _still_holds(self, now: datetime) -> bool:
        since, until = self._planned_at, self._planned.until
        return bool(since and since <= now < since + _KEPT_FOR and not (until and until <= now))
