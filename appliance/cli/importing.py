"""`tagfloor import`."""

from pathlib import Path
from typing import Any

import click

from appliance.cli.options import FILE, NEW_FILE, FiniteRange, Size, json_option, require_analysis
from appliance.cli.output import print_figures, progress
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_no_column_lost, require_replaceable

_IMPORTED = (
    "Wrote {rows:,} rows. Sessions: {sessions:,}. Ids: {ids:,}. t runs from {t[0]:.10g} to "
    "{t[1]:.10g} s, x from {x[0]:z.1f} to {x[1]:z.1f} m, and y from {y[0]:z.1f} to {y[1]:z.1f} m."
)


@click.command(
    "import",
    epilog="Example: tagfloor import match.txt --columns t=frame,id=name --fps 25 --out match.csv",
)
@click.argument("file", type=FILE)
@click.option("--out", type=NEW_FILE, required=True, help="The tracks file to write.")
@click.option(
    "--columns",
    multiple=True,
    metavar="t=NAME,...",
    help="Which columns hold t, id, x, y, session, role, activity and team, by name or number. "
    "t=-NAME is a clock that counts down.",
)
@click.option("--fps", type=FiniteRange(0, min_open=True), help="t counts this many a second.")
@click.option(
    "--unit",
    type=click.Choice(["m", "cm", "mm", "yd", "ft", "deg"], case_sensitive=False),
    help="Of x and y. With deg, they are longitude and latitude.  [default: m]",
)
@click.option("--scale", type=Size(1e-9, 10_000), help="The metres in 1 of x, and in 1 of y.")
@click.option("--origin", metavar="X,Y", help="The point that becomes 0, 0, in the file's unit.")
@click.option("--drop-id", "drop_ids", multiple=True, metavar="ID", help="Leave out, as a ball.")
@click.option("--tagger", metavar="WORD", help="The role, or else the id, that means the tagger.")
@json_option
def import_table(
    file: Path, out: Path, columns: list[str], origin: str | None, as_json: bool, **layout: Any
) -> None:
    """Turn a published table of positions into a tracks file."""
    require_analysis("import", "pandas")
    from appliance.api import import_tracks
    from appliance.storage.tables.frames import write_frame

    if out.exists() and out.samefile(file):
        raise UserError(f"{out} is the input, and is left as it is. Choose another --out.")
    require_replaceable(out, "imported tracks")
    with progress("Importing", None):
        frame = import_tracks(file, columns=_names(columns), origin=_point(origin), **layout)
        require_no_column_lost(out, frame.columns)
        write_frame(out, frame)
    figures = {
        "rows": len(frame),
        "sessions": frame["session"].nunique() if "session" in frame else 1,
        "ids": frame["id"].nunique(),
        **{name: [frame[name].min(), frame[name].max()] for name in "txy"},
    }
    print_figures(figures, as_json, _IMPORTED)


def _names(options: list[str]) -> dict[str, str]:
    pairs = [one.partition("=") for option in options for one in option.split(",") if one.strip()]
    names = {name.strip().lower(): column.strip() for name, _, column in pairs}
    if not all(names.values()) or len(names) < len(pairs):
        raise UserError("--columns takes each name once, with its column, as in t=frame,id=name.")
    return names


def _point(text: str | None) -> tuple[float, float] | None:
    try:
        x, y = map(float, (text or "0,0").split(","))
    except ValueError:
        raise UserError(f"--origin {text} is not two numbers, as in -52.5,-34.") from None
    return (x, y) if text else None
