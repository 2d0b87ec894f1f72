"""`make bench`, or `make bench ONLY="perception display"`. `soak` and `nodes` only if named."""

import importlib
import sys

from rich.console import Console
from rich.table import Table

from tests.support.scenes import DATA

PARTS = (
    *("perception", "play", "display", "engine", "streams", "service", "gyroscopes"),
    *(
        "commissioning",
        "rigs",
        "projectors",
        "roles",
        "activity",
        "steering",
        "lessons",
        "games",
        "venue",
        "usage",
        "panel",
        "commands",
        "day",
    ),
)

console = Console(width=130, markup=False, highlight=False)
console.print("Input is simulated, except in rows that say real.")
if not DATA:
    console.print("TAGFLOOR_DATA does not name the real data, so those rows are left out.")
for name in sys.argv[1:] or PARTS:
    part = importlib.import_module(f"{__package__}.{name}")
    columns = getattr(part, "COLUMNS", ("What", "tagfloor", "Baseline", "Target"))
    table = Table(*columns, title=name, title_justify="left")
    for *figures, last in part.rows():
        table.add_row(*figures, *[""] * (len(columns) - len(figures) - 1), last)
    console.print(table)
