"""Options of the commands that judge stored tracks."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import Size
from appliance.model.errors import UserError

if TYPE_CHECKING:
    from appliance.storage.files.overwriting import Kind

field_option = click.option(
    "--field",
    type=Size(0.1, 10_000),
    help="The field in metres, with a corner at 0, 0.  [default: a log's own, or else the box "
    "that the players stay in]",
)
clean_option = click.option(
    "--clean", is_flag=True, help="First fill gaps under 3 s, and median-filter the positions."
)


def check_output(out: Path, inputs: Iterable[Path], own: "Kind | None" = None) -> None:
    """It must be none of the inputs, no part of a log or export among them, and no other data."""
    from appliance.storage.files.overwriting import require_replaceable

    for path in inputs if out.exists() else ():
        is_inside = path.resolve() in out.resolve().parents
        parts = ("tracks.csv", "events.csv", "games.csv", "game.json", "totals.json", "export.json")
        if out.samefile(path) or (is_inside and out.resolve().name in parts):
            raise UserError(f"{out} is one of the inputs. Choose another --out.")
    require_replaceable(out, own)
