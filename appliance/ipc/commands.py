"""What staff can tell the engine, from the command line or by a key."""

import json
from pathlib import Path
from typing import Literal, NamedTuple, cast

from appliance.ipc.packets import COMMAND, PROTOCOL, ask
from appliance.ipc.status import Controls
from appliance.model.errors import UserError

_VALID_SECONDS, _ANSWER_SECONDS = 1.5, 2.0


class Command(NamedTuple):
    kind: Literal["pause", "resume", "toggle", "next", "mode"]
    mode: str | None = None  # for the kind "mode"


class CommandRequest(NamedTuple):
    protocol: int
    deadline: float  # on the monotonic clock. After it, the command is refused
    command: Command


class Refused(UserError):
    """The engine answered, and did not carry the command out."""


def send_command(socket: Path, command: Command, given_at: float) -> Controls:
    """The command expires before the wait for its answer ends, so a failed one never acts."""
    request = CommandRequest(PROTOCOL, given_at + _VALID_SECONDS, command)
    answer = ask(socket, COMMAND, _ANSWER_SECONDS, json.dumps([request]))
    if "refused" in answer:
        raise Refused(f"the engine refused: {answer['refused']}.")
    return cast(Controls, answer)
