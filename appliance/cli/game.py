"""`tagfloor game`."""

import time
from collections.abc import Callable
from pathlib import Path

import click

from appliance.cli.options import FiniteRange, ModeName, json_option, socket_option
from appliance.cli.output import print_text
from appliance.diagnosis.controls_text import lessons_text, programme_rows, settings_text
from appliance.diagnosis.status_text import pause_text
from appliance.hours.text import opening_text
from appliance.ipc.commands import NO_PLAY, Command, Kind, Value, send_command
from appliance.ipc.status import CircleStatus, Controls, Status, read_status
from appliance.model.errors import UserError
from appliance.system.terminal import row

_SETTINGS: dict[str, tuple[Kind, Callable[[str], Value]]] = {
    "round": ("round_seconds", FiniteRange()),
    "volume": ("volume", FiniteRange()),
    "calm": ("calm", click.BOOL),
    "language": ("language", str),
}
_PERSON_ORDERS: dict[str, Kind] = {
    "spectator": "spectator",
    "player": "player",
    "help": "help",
    "no-help": "no_help",
}


@click.group(epilog="Example: tagfloor game mode freeze")
def game() -> None:
    """Pause play, choose a game or a lesson, or change a setting. Orders outlast a restart."""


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


@game.command("list", epilog="Example: tagfloor game list --json")
@json_option
def list_games(as_json: bool) -> None:
    """List the games, with those of other packages. It needs no engine."""
    from appliance.model.modes import INSTALLED, MODES, TAG_MODES

    games = [
        {
            "name": name,
            "title": title,
            "has_taggers": name in TAG_MODES,
            "package": point.dist.name if (point := INSTALLED.get(name)) and point.dist else None,
        }
        for name, title in MODES.items()
    ]
    width = max(map(len, MODES)) + 2
    lines = (
        f"{one['name']:{width}}{one['title']}" + f", from {one['package']}" * bool(one["package"])
        for one in games
    )
    print_text(games, as_json, lambda _: "\n".join(lines))


@game.command(epilog="Example: tagfloor game mode freeze")
@click.argument("name", metavar="NAME", type=ModeName())
@socket_option
@json_option
def mode(name: str, socket: Path, as_json: bool) -> None:
    """Start afresh in another mode. `tagfloor game list` names them."""
    _send(Command("mode", name), socket, as_json)


@game.command("next", epilog="Example: tagfloor game next")
@socket_option
@json_option
def next_mode(socket: Path, as_json: bool) -> None:
    """Start afresh in the next mode, or go on to a lesson's next game."""
    _send(Command("next"), socket, as_json)


@game.command(epilog="Example: tagfloor game lesson 45-minutes")
@click.argument("name", required=False)
@socket_option
@json_option
def lesson(name: str | None, socket: Path, as_json: bool) -> None:
    """Start a lesson, or without a name list them."""
    if name is None:
        print_text(_status_with("lessons", socket)["lessons"], as_json, lessons_text)
    else:
        _send(Command("lesson", name), socket, as_json)


@game.command(epilog="Example: tagfloor game skip")
@socket_option
@json_option
def skip(socket: Path, as_json: bool) -> None:
    """Go on to the lesson's next game, or cut its rest short."""
    _send(Command("skip"), socket, as_json)


@game.command(epilog="Example: tagfloor game stop")
@socket_option
@json_option
def stop(socket: Path, as_json: bool) -> None:
    """End the lesson."""
    _send(Command("stop"), socket, as_json)


@game.command(epilog="Example: tagfloor game session 15m")
@click.argument("length", required=False)
@click.option("--extend", is_flag=True, help="Add this time to the session that is running.")
@click.option("--end", is_flag=True, help="End the session that is running.")
@socket_option
@json_option
def session(length: str | None, extend: bool, end: bool, socket: Path, as_json: bool) -> None:
    """Start a timed session, after which play stops."""
    if (length is None) != end or (end and extend):
        raise UserError("give a length, as in 15m, or else --end alone.")
    kind: Kind = "end_session" if end else "extend_session" if extend else "session"
    _send(Command(kind, _seconds(length)), socket, as_json)


@game.command("set", epilog="Example: tagfloor game set volume 0.4")
@click.argument("name", type=click.Choice(list(_SETTINGS), case_sensitive=False))
@click.argument("value")
@socket_option
@json_option
def set_(name: str, value: str, socket: Path, as_json: bool) -> None:
    """Change a setting at once, and leave the site file as it is.

    A round is in seconds, the volume from 0 to 1, calm mode on or off, and the language a code
    such as nl. The value `auto` goes back to the site file's.
    """
    kind, read = _SETTINGS[name]
    chosen = None if value.lower() == "auto" else read(value.lower())
    answer = _ask(Command(kind, chosen), socket)
    print_text(answer, as_json, lambda _: settings_text(answer["settings"]))


@game.command(epilog="Example: tagfloor game person 7 spectator")
@click.argument("number", metavar="[ID]", type=int, required=False)
@click.argument("order", type=click.Choice(list(_PERSON_ORDERS)), required=False)
@socket_option
@json_option
def person(number: int | None, order: str | None, socket: Path, as_json: bool) -> None:
    """Make someone a spectator or a player, or give them extra help that nobody sees.

    Without an id it lists who is on the field.
    """
    if number is not None and not order:
        raise UserError(f"after the id, give one of {', '.join(_PERSON_ORDERS)}.")
    if order:
        _send(Command(_PERSON_ORDERS[order], number), socket, as_json)
    else:
        status = _status_with("circles", socket)
        print_text(status["circles"] + status["bystanders"], as_json, _people_text)


@game.command(epilog="Example: tagfloor game hours open 45m")
@click.argument("action", type=click.Choice(["open", "close", "auto"]))
@click.argument("length", required=False)
@socket_option
@json_option
def hours(action: Kind, length: str | None, socket: Path, as_json: bool) -> None:
    """Open or close out of hours, as `tagfloor hours` does, but through the engine."""
    if action == "auto" and length is not None:
        raise UserError("a length goes with `open` or `close`.")
    answer = _ask(Command(action, _seconds(length)), socket)
    opening = answer["opening"]
    assert opening
    print_text(answer, as_json, lambda _: f"It is {opening_text(opening, False)}.")


def _seconds(length: str | None) -> float | None:
    from appliance.hours.override import read_length

    return None if length is None else read_length(length).total_seconds()


def _people_text(people: list[CircleStatus]) -> str:
    lines = [
        "{id:4}  {part:9}  at {x:.1f}, {y:.1f}".format(**one) + "  with help" * one["has_help"]
        for one in people
    ]
    return "\n".join(lines) or "Nobody is on the field."


def _status_with(key: str, socket: Path) -> Status:
    if key not in (status := read_status(socket)):
        raise UserError(f"{NO_PLAY}.")
    return status


def _ask(command: Command, socket: Path) -> Controls:
    try:
        return send_command(socket, command, time.monotonic())
    except OSError as error:
        raise UserError(
            f"no answer on {socket}: {error.strerror or error}. The order is void. "
            "`tagfloor status` says why."
        ) from None


def _send(command: Command, socket: Path, as_json: bool) -> None:
    answer = _ask(command, socket)
    state = pause_text(answer["pause_cause"], answer["player_limit"]) or "not paused"
    lines = [f"Mode {answer['mode']}, {state}.", *(row(*one) for one in programme_rows(answer))]
    print_text(answer, as_json, lambda _: "\n".join(lines))
