"""What staff can tell the engine, from the command line, by a key or from the panel."""

import json
from pathlib import Path
from typing import Literal, NamedTuple, cast

from appliance.ipc.packets import COMMAND, PROTOCOL, ask
from appliance.ipc.status import Controls
from appliance.model.errors import UserError

_VALID_SECONDS, _ANSWER_SECONDS = 1.5, 2.0

Kind = Literal[
    "pause",
    "resume",
    "toggle",  # pause, or resume
    "next",  # the next game: of the lesson if one runs, and otherwise of all modes
    "mode",  # its name
    "lesson",  # its name
    "next_lesson",  # the first lesson, then each of the others, then none
    "skip",  # to the lesson's next game
    "stop",  # the lesson
    "session",  # its seconds
    "extend_session",  # by so many seconds
    "end_session",
    # Settings. Without a value, each goes back to the site file's.
    "round_seconds",
    "volume",  # from 0 to 1
    "calm",  # true or false
    "language",  # a code, as in "nl"
    # For one person, by the id of their circle.
    "spectator",
    "player",
    "help",
    "no_help",
    # Opening hours.
    "open",  # for so many seconds, or else two hours
    "close",  # for so many seconds, or else until 05:00
    "auto",  # back to the schedule
]
Value = bool | int | float | str | None


class Command(NamedTuple):
    """The engine checks the value, and refuses a wrong one with the cause."""

    kind: Kind
    value: Value = None


class CommandRequest(NamedTuple):
    protocol: int
    deadline: float  # on the monotonic clock. After it, the command is refused
    command: Command


class Refused(UserError):
    """The engine answered, and did not carry the command out."""


NO_PLAY = "there is no play just now. `tagfloor status` says why"


def send_command(socket: Path, command: Command, given_at: float) -> Controls:
    """The command expires before the wait for its answer ends, so a failed one never acts."""
    request = CommandRequest(PROTOCOL, given_at + _VALID_SECONDS, command)
    answer = ask(socket, COMMAND, _ANSWER_SECONDS, json.dumps([request]))
    if "refused" in answer:
        raise Refused(f"the engine refused: {answer['refused']}.")
    return cast(Controls, answer)
