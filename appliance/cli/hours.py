"""`tagfloor hours`."""

from pathlib import Path

import click

from appliance.cli.options import json_option, socket_option, watched_site_option
from appliance.cli.output import print_text, tell
from appliance.ipc.status import read_status
from appliance.model.errors import UserError
from appliance.system.paths import INSTALLED_SITE


@click.command(epilog="Example: tagfloor hours open --until 21:00")
@click.argument("action", type=click.Choice(["open", "close", "auto"]), required=False)
@click.option("--for", "length", metavar="LENGTH", help="As in 45m, 1h30m or 2d.")
@click.option("--until", "end", metavar="TIME", help='As in 18:00 or "2027-03-01 8:30".')
@click.option("--days", type=click.IntRange(1, 366), default=7, help="How many days to list.")
@watched_site_option
@socket_option
@json_option
def hours(
    action: str | None,
    length: str | None,
    end: str | None,
    days: int,
    site_file: Path | None,
    socket: Path,
    as_json: bool,
) -> None:
    """Show the opening hours, or override them for a while.

    Unless told how long, `open` lasts two hours, and `close` until 05:00. `auto` goes back to the
    schedule at once. An override outlasts a power cut, and lasts 14 days at most.
    """
    if action not in ("open", "close") and (length, end) != (None, None):
        raise UserError("--for and --until go with `open` or `close`.")
    from appliance.hours.outlook import Hours
    from appliance.hours.text import hours_text

    status = read_status(socket)
    site_hours = Hours(site_file or Path(status.get("site", INSTALLED_SITE)))
    if action == "auto":
        site_hours.end_override()
    elif action:
        site_hours.override(action == "open", length, end)
    print_text(site_hours.outlook(days), as_json, hours_text)
    if warning := site_hours.unheeded_by(status):
        tell(warning)
