"""Options of the commands that judge stored tracks."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from appliance.errors import UserError


class _FieldSize(click.ParamType):
    name = "WxH"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        side = r"\s*([0-9]{1,4}(?:\.[0-9]*)?)\s*"
        match = re.fullmatch(rf"{side}[x*\u00d7]{side}m?", value.lower().replace(",", "."))
        if not match or min(size := (float(match[1]), float(match[2]))) <= 0:
            self.fail(f"{value!r} is not a width and depth in metres, as in 6x3.3.", param, ctx)
        return size


field_option = click.option(
    "--field",
    type=_FieldSize(),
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
