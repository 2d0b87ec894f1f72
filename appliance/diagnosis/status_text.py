"""A status in words: the verdict, each fault, and then the chain from sensors to disk."""

from appliance.diagnosis.controls_text import programme_rows
from appliance.faults.table import fault_label
from appliance.hours.text import opening_text
from appliance.ipc.status import (
    DiskStatus,
    DisplayStatus,
    DongleStatus,
    FaultStatus,
    LinkStatus,
    ProjectorStatus,
    Status,
    Timings,
    is_closed,
)
from appliance.model.events import TROUBLES
from appliance.system.terminal import COLUMNS, counted, duration, format_megabytes, row

_MAP_ROWS = 12

_PAUSES = {
    "staff": "paused by staff, for six hours or until `tagfloor game resume`",
    "crowded": "paused while the field is over its limit of {player_limit} players",
    "someone_down": "paused because someone lies still on the field",
}
_PHASES = {
    "idle": "waiting for two players",
    "countdown": "counting down",
    "playing": "playing",
    "round_over": "between rounds",
    "resting": "between games or sessions",
    "closing": "closing",
    "closed": "closed",
}


def status_text(status: Status) -> str:
    blocks = [_verdict(status), *map(_fault, status["faults"])]
    if status["answered"]:
        blocks.append("\n".join(row(*link) for link in _chain(status)))
    return "\n\n".join(blocks)


def watch_text(status: Status) -> str:
    """The status in a line for each part, so that the map fits a small terminal."""
    if not status["playing"]:
        return status_text(status)
    faults = ", ".join(fault_labels(status))
    chain = [row(name, text.partition("\n")[0]) for name, text in _chain(status)]
    return "\n".join([_verdict(status), row("faults", faults or "none"), *chain, field_map(status)])


def field_map(status: Status) -> str:
    """The field from above, with y upward. A letter is about twice as tall as it is wide."""
    width, depth = status["field"]
    scale = min(_MAP_ROWS / depth, (COLUMNS - 24) / (2 * width))
    rows, columns = max(round(depth * scale), 1), max(round(2 * width * scale), 1)
    cells = [[" "] * columns for _ in range(rows)]
    dead = {name for name, one in status["sensors"].items() if one["state"] != "streaming"}
    marks = [(x, y, "X" if name in dead else "+") for name, (x, y) in status["mounts"].items()]
    for circle in status["circles"]:
        marks.append((circle["x"], circle["y"], "@" if circle["role"] == "tagger" else "o"))
    for x, y, mark in sorted(marks, key=lambda one: "+oX@".index(one[2])):  # the last on top
        line = min(max(int((1 - y / depth) * rows), 0), rows - 1)
        cells[line][min(max(int(x / width * columns), 0), columns - 1)] = mark
    edge = f"+{'-' * columns}+"
    lines = [edge, *(f"|{''.join(line)}|" for line in cells), edge]
    key = [f"{width:g} x {depth:g} m", "@ tagger", "o runner", "+ sensor", "X dead sensor"]
    lines += [" " * len(edge)] * (len(key) - len(lines))
    key += [""] * (len(lines) - len(key))
    return "\n".join(f"{line}  {note}".rstrip() for line, note in zip(lines, key, strict=True))


def _verdict(status: Status) -> str:
    if status["verdict"] == "fine" and status["opening"] and is_closed(status):
        return f"FINE: {opening_text(status['opening'], status['playing'])}."
    if status["verdict"] == "fine":
        return f"FINE: running for {duration(status['running_seconds'])}."
    worst = status["faults"][0]
    since = "" if worst["seconds"] is None else f" for {duration(worst['seconds'])}"
    return f"{status['verdict'].upper()}{since}: {worst['cause']}"


def fault_labels(status: Status) -> list[str]:
    return [fault_label(fault["code"], fault["sensor"]) for fault in status["faults"]]


def _fault(fault: FaultStatus) -> str:
    since = "" if fault["seconds"] is None else f", for {duration(fault['seconds'])}"
    heading = "note" if fault["severity"] == "note" else "fault"
    rows = {
        heading: fault_label(fault["code"], fault["sensor"]) + since,
        "  cause": fault["cause"],
        "  seen": fault["detail"],
        "  remedy": fault["remedy"],
    }
    return "\n".join(row(name, text) for name, text in rows.items() if text)


def _chain(status: Status) -> list[tuple[str, str]]:
    play = [("game", "not playing")]
    if status["playing"]:
        play = [
            ("sensors", _sensors(status)),
            ("gyroscopes", _gyroscopes(status["gyroscopes"])),
            ("tracks", f"{status['tracks']} in view"),
            ("tick", tick_text(status)),
            *game_rows(status),
        ]
    rest = [("display", display_text(status["display"])), ("disk", _disk(status["disk"]))]
    site = (
        [("site", f"{name}, tagfloor {status['version']}")] if (name := status.get("name")) else []
    )
    return [*site, *play, *rest, *venue_rows(status)]


def _sensors(status: Status) -> str:
    sensors = status["sensors"]
    if not sensors:
        return f"a recording, {counted(status['frames'], 'frame')} so far"
    streaming = sum(one["state"] == "streaming" for one in sensors.values())
    lines = [f"{streaming} of {len(sensors)} streaming"]
    for name, one in sensors.items():
        facts = [one["state"], counted(one["received"], "frame"), f"{one['lost']} lost"]
        if one["state"] == "streaming" and one["invalid_share"] is not None:
            facts.append(f"{100 * one['invalid_share']:.0f} % unread")
        if one["restarts"]:
            facts.append(counted(one["restarts"], "restart"))
        lines.append(f"{name}: {', '.join(facts)}")
        if link := one.get("link"):
            lines.append(f"  {link_text(link)}")
    return "\n".join(lines)


def link_text(link: LinkStatus) -> str:
    facts = ["node {node}: {rate:.0f} a second, {megabits:g} Mbit/s".format(**link)]
    if link["delay_ms"] is not None:
        facts.append(f"{link['delay_ms']:g} ms")
    counts = {"stale": link["stale"], "refused": link["refused"]}
    return ", ".join(facts + [f"{count} {kind}" for kind, count in counts.items() if count])


def _gyroscopes(dongle: DongleStatus | None) -> str:
    if not dongle:
        return "no dongle in use"
    heard = [one for one in dongle["sensors"] if one["heard"]]
    text = f"dongle {dongle['state']}"
    if dongle["sensors"]:
        text += f", {len(heard)} of {len(dongle['sensors'])} heard"
    if heard:
        text += f", lowest battery {min(one['battery'] or 0 for one in heard)} %"
    return text


def tick_text(status: Status) -> str:
    counts = "{late} late and {missed} missed in {ticks}".format(**status)
    return f"{work_text(status['work'])}; {counts}"


def work_text(work: Timings) -> str:
    return "{median_ms:.1f} ms of work, {p99_ms:.1f} at 99 %".format(**work)


def display_text(display: DisplayStatus | None) -> str:
    if not (display and display["size"]):
        return "not drawing"
    text = "{size[0]} x {size[1]}, {rate:.0f} frames a second, {frames} drawn".format(**display)
    return f"{text}, on {' and '.join(outputs)}" if (outputs := display.get("outputs")) else text


def _disk(disk: DiskStatus) -> str:
    if disk["free_megabytes"] is None:
        return f"no folder {disk['logs']} yet"
    return f"{format_megabytes(disk['free_megabytes'])} free for {disk['logs']}"


def game_rows(status: Status) -> list[tuple[str, str]]:
    state = pause_text(status["pause_cause"], status["player_limit"]) or _PHASES[status["phase"]]
    if status["seconds_left"] is not None:
        state += f", {duration(status['seconds_left'])} left"
    counts = f"{counted(status['players'], 'player')}, {counted(status['tags'], 'tag')}"
    rows = [("game", f"{counts}; {status['mode']}, {state}"), *programme_rows(status)]
    lines = [f"the group is {status['activity']}"] if status["activity"] else []
    for one in status["breakdowns"]:
        who = "" if one["player"] is None else f" (player {one['player']})"
        lines.append(f"{TROUBLES[one['kind']]}{who}, for {duration(one['seconds'])}")
    return [*rows, ("play", "\n".join(lines))] if lines else rows


def pause_text(cause: str | None, player_limit: int) -> str:
    return _PAUSES[cause].format(player_limit=player_limit) if cause else ""


def venue_rows(status: Status) -> list[tuple[str, str]]:
    """Rows for the hours and the equipment that the site uses."""
    rows = []
    if status["opening"] and status["opening"]["cause"] != "always":
        rows.append(("hours", opening_text(status["opening"], status["playing"])))
    if venue := status["venue"]:
        rows += [("projector", _projector(one)) for one in venue["projectors"]]
        targets = {job: venue.get(job) for job in ("tuio", "augmenta", "osc", "metrics")}
        rows += [(job, f"to {target}") for job, target in targets.items() if target]
    if (panel := status.get("panel")) and panel["url"]:
        rows.append(("panel", f"at {panel['url']}, {counted(panel['pages'], 'page')} open"))
    return rows


def _projector(projector: ProjectorStatus) -> str:
    facts = [projector["power"] or "power not known"]
    if hours := projector["lamp_hours"]:
        facts.append(f"lamp {' and '.join(map(str, hours))} h")
    facts += [f"{part} {trouble}" for part, trouble in projector["troubles"].items()]
    return f"{projector['name']}: {', '.join(facts)}"
