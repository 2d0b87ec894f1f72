"""Opening hours in words, for `tagfloor hours` and `tagfloor status`."""

from datetime import date, datetime
from typing import Any

from appliance.ipc.status import OpeningStatus

_CAUSES = {
    "always": "at all hours",
    "schedule": "by schedule",
    "override": "by override",
    "installer": "for setting up or recording",
    "clock": "since the date is implausible",
}


def opening_text(opening: OpeningStatus, is_playing: bool = False) -> str:
    state = "open" if opening["is_open"] else "closing" if is_playing else "closed"
    text = f"{state} {_CAUSES[opening['cause']]}"
    if opening["until"]:
        change = "closes" if opening["is_open"] else "opens"
        return f"{text}; {change} {moment_text(opening['until'])}"
    return text if opening["is_open"] else f"{text}; does not open within a year"


def moment_text(iso: str) -> str:
    return f"{datetime.fromisoformat(iso):%a %-d %b at %H:%M}"


def hours_text(outlook: Any) -> str:
    opening = opening_text(outlook)
    lines = [f"{opening[0].upper()}{opening[1:]}."]
    if end := outlook["override_until"]:
        lines.append(f"The override ends {moment_text(end)}, or with `tagfloor hours auto`.")
    lines.append(f"It is now {moment_text(outlook['now'])} ({outlook['timezone']}).")
    days = [
        f"{date.fromisoformat(day['date']):%a %e %b}  "
        + (", ".join(day["times"]) or ("closed date" if day["is_closed_date"] else "closed"))
        for day in outlook["days"]
    ]
    return "\n".join([*lines, "", *(days or ["The site file has no [hours]."])])
