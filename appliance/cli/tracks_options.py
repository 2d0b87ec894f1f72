"""Options of the commands that judge stored tracks."""

import re
from collections.abc import Iterable
from pathlib import Path

import click

from appliance.errors import UserError


def _field_size(
    _: click.Context, __: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    if text is None:
        return None
    side = r"\s*([0-9]{1,4}(?:\.[0-9]*)?)\s*"
    match = re.fullmatch(rf"{side}[x*\u00d7]{side}m?", text.lower().replace(",", "."))
    if not match or min(size := tuple(map(float, match.groups()))) <= 0:
        raise click.BadParameter(f"{text!r} is not a width and depth in metres, as in 6x3.3.")
    return size


field_option = click.option(
    "--field",
    metavar="WxH",
    callback=_field_size,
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
