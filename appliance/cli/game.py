"""`tagfloor game`."""

import time
from pathlib import Path

import click

from appliance.cli.options import json_option, socket_option
from appliance.cli.output import print_text
from appliance.diagnosis.status_text import pause_text
from appliance.ipc.commands import Command, send_command
from appliance.model.errors import UserError
from appliance.model.modes import MODES

_MODE_LIST = "\n".join(f"{name:9}{text}" for name, text in MODES.items())


@click.group(epilog="Example: tagfloor game mode freeze")
def game() -> None:
    """Pause or resume play, or change its mode. Orders outlast a restart."""


@game.command(epilog="Example: tagfloor game pause")
@socket_option
@json_option
def pause(socket: Path, as_json: bool) -> None:
    """Stop play until it is resumed, or for six hours after the last order."""
    _send(Command("pause"), socket, as_json)


@game.command(epilog="Example: tagfloor game resume")
@socket_option
@json_option
def resume(socket: Path, as_json: bool) -> None:
    """Go on, after a countdown.

    This also ends a pause for someone who lies on the field, so look first.
    """
    _send(Command("resume"), socket, as_json)


@game.command(
    help=f"Start afresh in another mode.\n\n\b\n{_MODE_LIST}",
    epilog="Example: tagfloor game mode freeze",
)
@click.argument("name", metavar="NAME", type=click.Choice(list(MODES), case_sensitive=False))
@socket_option
@json_option
def mode(name: str, socket: Path, as_json: bool) -> None:
    _send(Command("mode", name), socket, as_json)


@game.command("next", epilog="Example: tagfloor game next")
@socket_option
@json_option
def next_mode(socket: Path, as_json: bool) -> None:
    """Start afresh in the next mode."""
    _send(Command("next"), socket, as_json)


def _send(command: Command, socket: Path, as_json: bool) -> None:
    try:
        answer = send_command(socket, command, time.monotonic())
    except OSError as error:
        raise UserError(
            f"no answer on {socket}: {error.strerror or error}. The order is void. "
            "`tagfloor status` says why."
        ) from None
    state = pause_text(answer["pause_cause"], answer["player_limit"]) or "not paused"
    print_text(answer, as_json, lambda _: f"Mode {answer['mode']}, {state}.")
