"""The opening hours' and the venue's part of a status, in words."""

from datetime import datetime
from typing import Any

from appliance.ipc.status import Status

_CAUSES = {
    "always": "at all hours",
    "schedule": "by schedule",
    "override": "by override",
    "installer": "for setting up or recording",
    "clock": "since the date is implausible",
}


def opening_text(opening: dict[str, Any], is_playing: bool = False) -> str:
    state = "open" if opening["is_open"] else "closing" if is_playing else "closed"
    text = f"{state} {_CAUSES[opening['cause']]}"
    if opening["until"]:
        change = "closes" if opening["is_open"] else "opens"
        return f"{text}; {change} {moment_text(opening['until'])}"
    return text if opening["is_open"] else f"{text}; does not open within a year"


def moment_text(iso: str) -> str:
    return f"{datetime.fromisoformat(iso):%a %-d %b at %H:%M}"


def venue_rows(status: Status) -> list[tuple[str, str]]:
    """None for what the site does not use."""
    rows = []
    if status["opening"]["cause"] != "always":
        rows.append(("hours", opening_text(status["opening"], status["playing"])))
    if venue := status["venue"]:
        rows += [("projector", _projector(one)) for one in venue["projectors"]]
        rows += [(job, f"to {venue[job]}") for job in ("tuio", "metrics") if venue[job]]
    return rows


def _projector(projector: dict[str, Any]) -> str:
    facts = [projector["power"] or "power not known"]
    if hours := projector["lamp_hours"]:
        facts.append(f"lamp {' and '.join(map(str, hours))} h")
    facts += [f"{part} {trouble}" for part, trouble in projector["troubles"].items()]
    return f"{projector['name']}: {', '.join(facts)}"
