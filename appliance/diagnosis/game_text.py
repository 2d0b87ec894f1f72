"""The game's part of a status, in words."""

from appliance.ipc.status import Status
from appliance.model.events import TROUBLES
from appliance.system.terminal import counted, duration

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
    "closing": "closing",
    "closed": "closed",
}


def game_rows(status: Status) -> list[tuple[str, str]]:
    state = pause_text(status) if status["pause_cause"] else _PHASES[status["phase"]]
    if status["seconds_left"] is not None:
        state += f", {duration(status['seconds_left'])} left"
    counts = f"{counted(status['players'], 'player')}, {counted(status['tags'], 'tag')}"
    rows = [("game", f"{counts}; {status['mode']}, {state}")]
    lines = [f"the group is {status['activity']}"] if status["activity"] else []
    for one in status["breakdowns"]:
        who = "" if one["player"] is None else f" (player {one['player']})"
        lines.append(f"{TROUBLES[one['kind']]}{who}, for {duration(one['seconds'])}")
    return [*rows, ("play", "\n".join(lines))] if lines else rows


def pause_text(state: Status) -> str:
    return _PAUSES[state["pause_cause"]].format(**state)
