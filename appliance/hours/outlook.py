"""A site's opening hours as staff see and override them. It needs no engine."""

import os
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from appliance.faults.table import FaultError
from appliance.hours.override import new_override, override_path, read_override, write_override
from appliance.hours.schedule import opening_at
from appliance.ipc.status import Status
from appliance.site.hours import DAY, OpeningHours
from appliance.storage.site.site_file import load_site
from appliance.system.clock import trusted_date


class Hours:
    def __init__(self, site_file: Path) -> None:
        self._site_file, self._path = site_file, override_path(site_file)
        self._hours = load_site(site_file).hours
        self._zone = self._hours.zone if self._hours else None
        if not (now := trusted_date()):
            raise FaultError("hours-ignored")
        self._now = now

    def override(self, is_open: bool, length: str | None, end: str | None) -> None:
        os.umask(0o007)  # the engine reads it through the folder's group
        write_override(self._path, new_override(is_open, length, end, self._now, self._zone))

    def end_override(self) -> None:
        write_override(self._path, None)

    def outlook(self, days: int) -> dict[str, Any]:
        now, hours, override = self._now, self._hours, read_override(self._path)
        local = now.astimezone(self._zone)
        end = override.until.astimezone(self._zone) if override and override.holds(now) else None
        dates = [local.date() + timedelta(days=ahead) for ahead in range(days)]
        return {
            **opening_at(now, hours, override).to_json(),
            "override_until": end and end.isoformat(timespec="seconds"),
            "now": local.isoformat(timespec="seconds"),
            "timezone": str(self._zone or f"the box's zone, {local.tzname()}"),
            "days": [_day(hours, day) for day in dates] if hours else [],
        }

    def unheeded_by(self, status: Status) -> str | None:
        """Why the engine may not be doing what the outlook says."""
        if not status["answered"]:
            return "The engine does not answer. This holds from when it runs."
        if Path(status["site"]).resolve() != self._site_file.resolve():
            return f"The engine follows another site file: {status['site']}"
        if status["hours"] != (self._hours and self._hours.to_json()):
            return "The engine follows earlier hours. Run `sudo systemctl reload tagfloor.target`."
        if status["opening"] and status["opening"]["cause"] == "installer":
            return "It stays open while somebody sets up or records."
        return None


def _day(hours: OpeningHours, day: date) -> dict[str, Any]:
    times = ["-".join(map(_on_the_wall, span)) for span in hours.spans_on(day)]
    return {"date": day.isoformat(), "times": times, "is_closed_date": hours.is_holiday(day)}


def _on_the_wall(minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minutes - DAY * (minutes > DAY), 60))
