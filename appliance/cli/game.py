"""`tagfloor game`."""

import json
import time
from pathlib import Path

import click

from appliance.cli.options import json_option, socket_option
from appliance.diagnosis.status_text import pause_text
from appliance.ipc.packets import give_order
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
    _order("pause", socket, as_json)


@game.command(epilog="Example: tagfloor game resume")
@socket_option
@json_option
def resume(socket: Path, as_json: bool) -> None:
    """Go on, after a countdown.

    This also ends a pause for someone who lies on the field, so look first.
    """
    _order("resume", socket, as_json)


@game.command(
    help=f"Start afresh in another mode.\n\n\b\n{_MODE_LIST}",
    epilog="Example: tagfloor game mode freeze",
)
@click.argument("name", metavar="NAME", type=click.Choice(list(MODES), case_sensitive=False))
@socket_option
@json_option
def mode(name: str, socket: Path, as_json: bool) -> None:
    _order(f"mode {name}", socket, as_json)


@game.command("next", epilog="Example: tagfloor game next")
@socket_option
@json_option
def next_mode(socket: Path, as_json: bool) -> None:
    """Start afresh in the next mode."""
    _order("next", socket, as_json)


def _order(order: str, socket: Path, as_json: bool) -> None:
    try:
        answer = give_order(socket, order, time.monotonic())
    except OSError as error:
        cause = error.strerror or error
        raise UserError(
            f"no answer on {socket}: {cause}. The order is void. `tagfloor status` says why."
        ) from None
    if "refused" in answer:
        raise UserError(f"the engine refused: {answer['refused']}.")
    state = pause_text(answer) if answer["pause_cause"] else "not paused"
    click.echo(json.dumps(answer, indent=2) if as_json else f"Mode {answer['mode']}, {state}.")
