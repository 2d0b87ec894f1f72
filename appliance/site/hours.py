"""The [hours] table, with times and dates as people type them. Ambiguous ones are refused."""

import difflib
import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from appliance.site.section import Section, readable_by

DAY = 24 * 60  # minutes
_NOON = DAY // 2
_EARLIEST_PLAIN_MORNING = 6 * 60  # "1:30" is far more likely meant as the afternoon

_TO = r"\s*(?:[-\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]|\.\.|to|until)\s*"
_AND = re.compile(r"[,;&]| and ", re.IGNORECASE)
_TIME = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d)(?::00)?|h)?\s*(?:([ap])\.?m\.?)?")
_DATE = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
_DATES = re.compile(rf"{_DATE}(?:{_TO}{_DATE})?")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TIMES = 'times as in "8:30-15:30" or "8:30-12:00, 13:00-15:30", or "closed"'
_WORDS = {"noon": "12pm", "midnight": "00:00"}


class TimeOfDay(NamedTuple):
    minutes: int
    has_half: bool  # am or pm
    is_plain: bool  # it could be from a 12-hour clock, with the half left out

    @property
    def is_doubtful(self) -> bool:
        return self.is_plain and self.minutes < _EARLIEST_PLAIN_MORNING

    @property
    def is_12am(self) -> bool:
        """Many who write it mean noon."""
        return self.has_half and self.minutes < 60


class Span(NamedTuple):
    """Minutes from a day's midnight. The end may lie in the next day."""

    start: int
    end: int


def time_of_day(text: str) -> TimeOfDay:
    text = text.strip().lower()
    if match := _TIME.fullmatch(_WORDS.get(text, text)):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and half and 1 <= hour <= 12:
            return TimeOfDay(60 * (hour % 12) + minute + _NOON * (half == "p"), True, False)
        if minute < 60 and not half and 60 * hour + minute <= DAY:
            return TimeOfDay(60 * hour + minute, False, hour <= 12 and match[1][0] != "0")
    raise ValueError(f'"{text}" is not a time of day')


@lru_cache
def spans(texts: tuple[str, ...]) -> tuple[Span, ...]:
    """The open spans of one day."""
    if [text.strip().lower() for text in texts] == ["closed"]:
        return ()
    found = tuple(_span(part) for text in texts for part in _AND.split(text.rstrip(",; ")))
    if any(later.start < earlier.end for earlier, later in pairwise(found)):
        raise ValueError("the times overlap, or are out of order")
    return found


def _span(text: str) -> Span:
    text = " ".join(text.split())
    if len(ends := re.split(_TO, text.lower())) != 2:
        raise ValueError(f'"{text}" is not from one time to another')
    first, last = map(time_of_day, ends)
    start, end = first.minutes, last.minutes
    if first.is_plain and last.has_half and start + _NOON < end:  # "1-5pm"
        start += _NOON
    if start in (end, DAY):
        raise ValueError(f'"{text}" takes no time; the whole day is "00:00-24:00"')
    if last.is_plain and end == _NOON < start:  # "6pm-12"
        end = 0
    span = Span(start, end + DAY * (end < start))
    if doubt := _doubt_of_night(first, last, span):
        raise ValueError(f'"{text}" {doubt}')
    return span


def _doubt_of_night(first: TimeOfDay, last: TimeOfDay, span: Span) -> str | None:
    """Few playgrounds open at night, so a span that does must have no other likely meaning."""
    start, end = span
    by_day = end - _NOON  # the end, had it been meant in the other half of the day
    is_by_am = last.has_half and end < _NOON  # "5-9am"
    if first.is_doubtful and start == first.minutes and not is_by_am:
        return "may start in the night or the afternoon; add am or pm"
    if (first.is_12am and start + _NOON < end) or (last.is_12am and start < by_day):
        return 'may mean noon or midnight by 12am; write "noon" or "midnight"'
    if end >= DAY + _NOON:
        return "runs through the night to the next noon or later; give each day its own times"
    if end > DAY and not last.has_half and start < by_day:
        return "may end that day or the next; add am or pm"
    if end > DAY and first.is_plain:
        return "may start in the morning or the evening; add am or pm"
    return None


@lru_cache(maxsize=1024)
def dates(text: str) -> tuple[date, date]:
    """The first and the last day of a date or a range."""
    match = _DATES.fullmatch(text.strip().lower())
    if not match:
        raise ValueError(f'"{text}" is not a date with the year first, or a range of two')
    numbers = [int(number) for number in match.groups() if number]
    try:
        first, last = date(*numbers[:3]), date(*numbers[-3:])
    except ValueError:
        raise ValueError(f'"{text}" names a day that no calendar has') from None
    if last < first:
        raise ValueError(f'"{text}" ends before it starts')
    return first, last


def _texts(value: object) -> list[str]:
    """One value or a list, as texts. TOML reads a date without quotes as a date."""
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


Times = Annotated[tuple[str, ...], BeforeValidator(_texts), readable_by(spans)]


Dates = Annotated[tuple[Annotated[str, readable_by(dates)], ...], BeforeValidator(_texts)]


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
        """None stands for the box's own zone."""
        return ZoneInfo(self.timezone) if self.timezone else None

    def to_json(self) -> dict[str, Any]:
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


def instant(day: date, minutes: int, zone: tzinfo | None) -> datetime:
    """A wall time in UTC. A repeated time is its first, and a skipped one comes later."""
    wall = datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(minutes=minutes)
    return datetime.fromtimestamp(wall.timestamp(), UTC)
