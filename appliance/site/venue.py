"""Opening hours, and the venue's own equipment."""

import difflib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from appliance.site.address import host_and_port
from appliance.site.hours import Span, dates, spans
from appliance.site.section import Section

VENUE_TABLES = frozenset({"hours", "pjlink", "tuio", "metrics"})  # play depends on none of them
PJLINK_PORT, TUIO_PORT = 4352, 3333

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TIMES = 'times as in "8:30-15:30" or "8:30-12:00, 13:00-15:30", or "closed"'


def _readable_by(read: Callable[[Any], object]) -> AfterValidator:
    """The text is kept as it was typed."""

    def check(value: Any) -> Any:
        read(value)
        return value

    return AfterValidator(check)


def _texts(value: object) -> list[str]:
    """Of one value or a list. TOML reads a date without quotes as a date."""
    return [str(one) for one in (value if isinstance(value, list | tuple) else [value])]


def _zone_name(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        cities = {zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones())}
        close = difflib.get_close_matches(name.rpartition("/")[2].lower(), cities, 1, 0.8)
        hint = f', though there is "{cities[close[0]]}"' if close else ""
        raise ValueError(f"there is no such time zone{hint}") from None
    if ("/" not in name and name != "UTC") or name.startswith("Etc/GMT"):
        raise ValueError("only a place's name tells when its clocks change")  # "EST" never does
    return name


def _prom_file(path: Path) -> Path:
    if not (path.is_absolute() and path.suffix == ".prom" and str(path).isprintable()):
        raise ValueError("not a full path that ends in .prom")
    return path


Times = Annotated[tuple[str, ...], BeforeValidator(_texts), _readable_by(spans)]
Dates = Annotated[tuple[Annotated[str, _readable_by(dates)], ...], BeforeValidator(_texts)]


class OpeningHours(Section):
    timezone: Annotated[str, AfterValidator(_zone_name)] | None = Field(
        default=None, description='a name as in "Europe/Amsterdam", or leave it out for the box\'s'
    )
    daily: Times | None = Field(default=None, description=_TIMES)
    weekdays: Times | None = Field(default=None, description=_TIMES)
    weekend: Times | None = Field(default=None, description=_TIMES)
    monday: Times | None = Field(default=None, description=_TIMES)
    tuesday: Times | None = Field(default=None, description=_TIMES)
    wednesday: Times | None = Field(default=None, description=_TIMES)
    thursday: Times | None = Field(default=None, description=_TIMES)
    friday: Times | None = Field(default=None, description=_TIMES)
    saturday: Times | None = Field(default=None, description=_TIMES)
    sunday: Times | None = Field(default=None, description=_TIMES)
    closed: Dates = Field(
        default=(),
        max_length=500,
        description='up to 500 dates and ranges, as in ["2027-04-27", "2027-07-17 to 2027-08-29"]',
    )

    @property
    def zone(self) -> ZoneInfo | None:
        """None is the box's."""
        return ZoneInfo(self.timezone) if self.timezone else None

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def is_holiday(self, day: date) -> bool:
        return any(first <= day <= last for first, last in map(dates, self.closed))

    def spans_on(self, day: date) -> tuple[Span, ...]:
        """Of the keys that cover the day, the narrowest counts. With none at all, it is all day."""
        if self.is_holiday(day):
            return ()
        if all(getattr(self, key) is None for key in ("daily", "weekdays", "weekend", *_DAYS)):
            return spans(("00:00-24:00",))
        group = self.weekdays if day.weekday() < 5 else self.weekend
        choices = (getattr(self, _DAYS[day.weekday()]), group, self.daily)
        return next((spans(times) for times in choices if times is not None), ())


class ProjectorPower(Section):
    address: Annotated[str, _readable_by(lambda text: host_and_port(text, PJLINK_PORT))] = Field(
        description='the projector\'s name or IP address, as in "192.168.1.30"'
    )
    name: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9_-]{1,40}$",
        description='up to 40 letters, digits and hyphens, as in "north"',
    )

    @property
    def label(self) -> str:
        return self.name or self.address.strip()


class TuioSettings(Section):
    address: Annotated[str, _readable_by(lambda text: host_and_port(text, TUIO_PORT))] = Field(
        description='the receiver\'s name or IP address, as in "192.168.1.20:3333"'
    )


class MetricsSettings(Section):
    file: Annotated[Path, AfterValidator(_prom_file)] = Field(
        default=Path("/var/lib/tagfloor-venue/tagfloor.prom"),
        description='a path as in "/var/lib/tagfloor-venue/tagfloor.prom", or leave it out',
    )
