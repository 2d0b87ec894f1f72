"""`tagfloor logs`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import NEW_FOLDER, json_option, logs_option
from appliance.cli.output import progress, tell
from appliance.model.errors import UserError
from appliance.system.terminal import counted

if TYPE_CHECKING:
    from appliance.storage.game_log.reader import LoggedGame

_LINE = "{:>6}  {:16}  {:>7}  {:>7}  {:>5}  {:6}  {:>7}  {}"
_SUMMARY_LINE = "{:10}  {:>10}  {:>12}  {:>12}  {:>5}  {}"

_games_argument = click.argument("numbers", metavar="[GAME]...", type=int, nargs=-1)


@click.group(epilog="Example: tagfloor logs list")
def logs() -> None:
    """List, sum up, export and erase the game logs."""


@logs.command("list", epilog="Example: tagfloor logs list --json")
@logs_option
@json_option
def list_games(logs: Path, as_json: bool) -> None:
    """Show each game with its totals, the oldest first."""
    games = [game.overview() for game in _chosen(logs, ())]
    if as_json:
        click.echo(json.dumps(games, indent=2))
    elif not games:
        tell(f"There is no game log in {logs}.")
    else:
        heads = ("game", "started", "length", "players", "tags", "tracks", "MB", "")
        click.echo(_LINE.format(*heads).rstrip())
        for game in games:
            remarks = [game["source"]] * (game["source"] in ("simulation", "recording"))
            line = _LINE.format(
                game["game"],
                (game["started"] or "unknown")[:16].replace("T", " "),
                "{}:{:02}".format(*divmod(round(game["seconds"]), 60)),
                game["players"],
                game["tags"],
                "yes" if game["tracks"] else "no",
                f"{game['bytes'] / 10**6:.2f}",
                " ".join(remarks + ["open"] * (not game["ended"])),
            )
            click.echo(line.rstrip())


@logs.command(epilog="Example: tagfloor logs summary --by month")
@click.option(
    "--by", type=click.Choice(["day", "week", "month"]), default="day", help="What a row covers."
)
@logs_option
@json_option
def summary(by: str, logs: Path, as_json: bool) -> None:
    """Show how much the playground was used, also in games that have been erased."""
    from appliance.storage.game_log.usage import Use, by_period, read_usage

    usage = read_usage(logs)
    if usage.practice_days:
        fate = "are left out" if usage.days else "are counted, since no live game has been logged"
        tell(f"Demos and recordings {fate}.")
    periods = by_period(usage.days or usage.practice_days, by)
    if as_json:
        click.echo(
            json.dumps([{by: name, **use.figures()} for name, use in periods.items()], indent=2)
        )
    elif not periods:
        tell(f"There is no record of use in {logs}. If there was play, see `tagfloor status`.")
    else:
        heads = (by, "hours open", "hours played", "most players", "games", "by mode")
        click.echo(_SUMMARY_LINE.format(*heads))
        for name, use in (periods | {"total": sum(periods.values(), Use())}).items():
            line = _SUMMARY_LINE.format(
                name,
                f"{use.open_seconds / 3600:.2f}" if use.open_seconds else "unknown",
                f"{use.played_seconds / 3600:.2f}",
                use.most_players,
                use.games,
                ", ".join(f"{mode} {games}" for mode, games in use.modes.items()),
            )
            click.echo(line.rstrip())


@logs.command(epilog="Example: tagfloor logs export study 12 13")
@click.argument("folder", metavar="DIR", type=NEW_FOLDER)
@_games_argument
@logs_option
def export(folder: Path, numbers: tuple[int, ...], logs: Path) -> None:
    """Write these games, or all, into a new folder as CSV, with no dates and no heights."""
    from appliance.storage.game_log.export import export_games
    from appliance.storage.game_log.reader import TABLES

    games = _chosen(logs, numbers)
    if not games:
        raise UserError(f"there is no game log in {logs}. Give their folder with --logs.")
    total = sum(game.bytes_of(name) for game in games for name in TABLES)
    with progress("Exporting", total) as on_progress:
        exported = export_games(games, folder, on_progress)
    if erased := len(games) - len(exported):
        tell(f"Left out {counted(erased, 'game')} that went from the logs meanwhile.")
    tell(f"Exported {counted(len(exported), 'game')} to {folder}.")


@logs.command(epilog="Example: tagfloor logs erase 12 13")
@_games_argument
@click.option("--all", "everything", is_flag=True, help="Erase every game.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@logs_option
def erase(numbers: tuple[int, ...], everything: bool, yes: bool, logs: Path) -> None:
    """Erase these games for good."""
    from appliance.storage.files.folders import locked
    from appliance.storage.game_log.usage import count_and_erase

    if everything == bool(numbers):
        raise UserError("give either the games' numbers, from `tagfloor logs list`, or --all.")
    games = _chosen(logs, numbers)
    if games and not yes:
        click.confirm(f"Erase {counted(len(games), 'game')} from {logs}?", abort=True, err=True)
    if games:
        with locked(logs):
            count_and_erase(games)
    tell(f"Erased {counted(len(games), 'game')}.")


@logs.command(epilog="Example: tagfloor logs prune")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@logs_option
def prune(yes: bool, logs: Path) -> None:
    """Confirm a jump of the date or a lowered limit, and erase the games that it makes due."""
    from appliance.storage.game_log.retention import confirm, pending

    if not (review := pending(logs)):
        return tell("No erasure waits for confirmation.")
    games = counted(len(review.due_if_confirmed()), "game")
    tell(f"Waiting for confirmation: {'; '.join(review.changes)}.")
    if not yes:
        click.confirm(f"Is that right? It erases {games} from {logs}.", abort=True, err=True)
    confirm(logs, review)
    return tell(f"Erased {games}.")


def _chosen(folder: Path, numbers: tuple[int, ...]) -> "list[LoggedGame]":
    """All of them, if no number is given."""
    from appliance.storage.game_log.reader import logged_games

    games = logged_games(folder) if folder.exists() else []
    if unknown := sorted(set(numbers) - {game.number for game in games}):
        raise UserError(
            f"{folder} has no game {', '.join(map(str, unknown))}. `tagfloor logs list` shows them."
        )
    return [game for game in games if game.number in numbers or not numbers]
