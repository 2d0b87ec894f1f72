"""Staff's exception to the opening hours: as typed, and as a file that outlasts a restart."""

import re
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.site.hours import DAY, dates, instant, time_of_day
from appliance.site.section import Section
from appliance.storage.files.atomic import replace_json, sync_folder
from appliance.storage.files.text import read_start
from appliance.storage.site.calibration_file import calibration_folder

LONGEST_OVERRIDE = timedelta(days=14)

_CLOCK_CORRECTION = timedelta(days=1)
_MOST_BYTES = 4096

_USUAL_EXTRA = timedelta(hours=2)
_NEW_DAY = 5 * 60  # after the latest evening, and before the earliest morning
_UNITS = {"d|days?": "days", "h|hrs?|hours?": "hours", "m|mins?|minutes?": "minutes"}
_LENGTH = re.compile(
    r"\s*".join(rf"(?:(?P<{unit}>\d{{1,6}}(?:\.\d+)?)\s*(?:{w}))?" for w, unit in _UNITS.items())
)


class Override(Section):
    format: Literal[1] = 1
    is_open: bool
    given: AwareDatetime
    until: AwareDatetime

    def holds(self, now: datetime) -> bool:
        """Whether it applies now. One given on a clock that ran far ahead does not."""
        early_by = max(self.given - now, self.until - now - LONGEST_OVERRIDE)
        return early_by <= _CLOCK_CORRECTION and now < self.until


def override_path(site_file: Path) -> Path:
    return calibration_folder(site_file) / "override.json"


def read_override(path: Path) -> Override | None:
    try:
        return Override.model_validate_json(read_start(path, _MOST_BYTES))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise FaultError("override-damaged", f"{path}: {error.strerror}") from None
    except ValidationError:
        raise FaultError("override-damaged", f"{path} is not an override in format 1") from None


def write_override(path: Path, override: Override | None) -> None:
    if override:
        replace_json(path, override.model_dump(mode="json"))
    elif path.exists():
        path.unlink()
        sync_folder(path.parent)


def new_override(
    is_open: bool, length: str | None, end: str | None, now: datetime, zone: tzinfo | None
) -> Override:
    if length is not None and end is not None:
        raise UserError("give --for or --until, not both.")
    if length is not None:
        until = now + read_length(length)
    elif end is not None:
        until = _end(end, now, zone)
    else:
        return lasting(is_open, None, now, zone)
    if until <= now:
        raise UserError(f"that is over already: it is {now.astimezone(zone):%Y-%m-%d %H:%M}.")
    if until - now > LONGEST_OVERRIDE:
        raise UserError(
            f"an override lasts at most {LONGEST_OVERRIDE.days} days. "
            "For longer, change [hours] in the site file."
        )
    return Override(is_open=is_open, given=now, until=until)


def lasting(is_open: bool, seconds: float | None, now: datetime, zone: tzinfo | None) -> Override:
    """For so many seconds, or else for the usual time."""
    usual = now + _USUAL_EXTRA if is_open else _next(_NEW_DAY, now, zone)
    until = usual if seconds is None else now + timedelta(seconds=seconds)
    return Override(is_open=is_open, given=now, until=until)


def read_length(text: str) -> timedelta:
    if not ((match := _LENGTH.fullmatch(text.strip().lower())) and any(match.groups())):
        raise UserError(f"{text!r} is not a length of time. Give one as in 45m, 1h30m or 2d.")
    return timedelta(**{unit: float(n) for unit, n in match.groupdict().items() if n})


def _end(text: str, now: datetime, zone: tzinfo | None) -> datetime:
    match = re.fullmatch(r"(\d+[-/.]\d+[-/.]\d+)(?:[ T]+(.+))?", text.strip())
    day, wall = match.groups() if match else (None, text)
    try:
        time = time_of_day(wall or "00:00")
        if day and not time.is_doubtful:
            return instant(dates(day)[0], time.minutes, zone)
    except (ValueError, OverflowError) as error:
        raise UserError(f'--until: {error}. Give it as in 18:00 or "2027-03-01 8:30".') from None
    until = _next(time.minutes, now, zone)
    is_other_half_sooner = _next(time.minutes + DAY // 2, now, zone) < until
    if time.is_12am and is_other_half_sooner:
        raise UserError(f'--until "{text}" could be noon or midnight. Write which.')
    if time.is_doubtful or (time.is_plain and is_other_half_sooner):
        raise UserError(f'--until "{text}" could be morning or evening. Add am or pm.')
    return until


def _next(minutes: int, now: datetime, zone: tzinfo | None) -> datetime:
    today = now.astimezone(zone).date()
    candidates = (instant(today + timedelta(days=n), minutes % DAY, zone) for n in range(3))
    return next(one for one in candidates if one > now)
