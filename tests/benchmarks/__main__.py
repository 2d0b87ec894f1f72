"""`make bench`, or `make bench ONLY="perception display"`."""

import importlib
import sys

from rich.console import Console
from rich.table import Table

from tests.scenes import DATA

PARTS = (
    *("perception", "play", "display", "engine", "streams", "service", "gyroscopes"),
    *("commissioning", "roles", "activity", "steering", "venue"),
)

console = Console(width=130, markup=False, highlight=False)
console.print("Input is simulated, except in rows that say real.")
if not DATA:
    console.print("TAGFLOOR_DATA does not name the real data, so those rows are left out.")
for part in sys.argv[1:] or PARTS:
    table = Table("What", "tagfloor", "Baseline", "Target", title=part, title_justify="left")
    for what, measured, *baseline, target in importlib.import_module(
        f"{__package__}.{part}"
    ).rows():
        table.add_row(what, measured, "".join(baseline), target)
    console.print(table)
