"""Options of the commands that judge stored tracks."""

from collections.abc import Iterable
from pathlib import Path

import click

from appliance.cli.options import Size
from appliance.errors import UserError

field_option = click.option(
    "--field",
    type=Size(0.1, 10_000),
    help="The field in metres, with a corner at 0, 0.  [default: a log's own, or else the box "
    "that the players stay in]",
)
clean_option = click.option(
    "--clean", is_flag=True, help="First fill gaps under 3 s, and median-filter the positions."
)


def require_other_than_inputs(out: Path, inputs: Iterable[Path]) -> None:
    """Within a log or an export, that is any of its own files."""
    for path in inputs if out.exists() else ():
        is_inside = path.resolve() in out.resolve().parents
        own = ("tracks.csv", "events.csv", "games.csv", "game.json", "totals.json", "export.json")
        if out.samefile(path) or (is_inside and out.resolve().name in own):
            raise UserError(f"{out} is one of the inputs. Choose another --out.")
