"""Whether the playground is open at an instant, and until when. No clock is read here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from appliance.hours.override import Override
from appliance.ipc.status import OpeningStatus
from appliance.site.hours import OpeningHours, instant

OpeningCause = Literal["always", "schedule", "override", "installer", "clock"]

_DAYS_AHEAD = 370


@dataclass(frozen=True)
class Opening:
    is_open: bool
    cause: OpeningCause
    until: datetime | None = None  # when it next closes or opens, if within a year; in its zone

    def to_json(self) -> OpeningStatus:
        until = self.until.isoformat(timespec="seconds") if self.until else None
        return {"is_open": self.is_open, "cause": self.cause, "until": until}


def opening_at(now: datetime, hours: OpeningHours | None, override: Override | None) -> Opening:
    cause: OpeningCause = "schedule" if hours else "always"
    if override and override.holds(now):
        cause, is_open = "override", override.is_open
        is_open_after, change = _scheduled(override.until, hours)
        until = change if is_open_after == is_open else override.until
    else:
        is_open, until = _scheduled(now, hours)
    return Opening(is_open, cause, until and until.astimezone(hours.zone if hours else None))


def _scheduled(now: datetime, hours: OpeningHours | None) -> tuple[bool, datetime | None]:
    if not hours:
        return True, None
    open_until = None
    for start, end in _periods(hours, now.astimezone(hours.zone).date()):
        if start > (open_until or now):
            return bool(open_until), open_until or start
        if end > now:
            open_until = max(end, open_until or end)
    if open_until and open_until - now < timedelta(days=_DAYS_AHEAD - 2):
        return True, open_until
    return bool(open_until), None


def _periods(hours: OpeningHours, today: date) -> Iterator[tuple[datetime, datetime]]:
    """The open periods in order, from yesterday's, which may run past midnight."""
    for day in (today + timedelta(days=ahead) for ahead in range(-1, _DAYS_AHEAD)):
        for span in hours.spans_on(day):
            start, end = (instant(day, minutes, hours.zone) for minutes in span)
            if start < end:  # or else the spring's missing hour swallowed it
                yield start, end
