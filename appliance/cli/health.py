"""`tagfloor status`, `tagfloor doctor` and `tagfloor snapshot`."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from appliance.cli.options import json_option, socket_option

_WATCH_SECONDS = 0.5


@click.command(epilog="Example: tagfloor status --watch")
@click.option("--watch", is_flag=True, help="Keep it up to date, with a map, until Ctrl-C.")
@socket_option
@json_option
def status(watch: bool, socket: Path, as_json: bool) -> None:
    """Say whether the appliance works, and if not, what to do.

    It exits with 0 for fine, 1 for degraded and 2 for down.
    """
    from appliance.diagnosis.status import EXIT_STATUS, read_status
    from appliance.diagnosis.status_text import status_text, watch_text

    now = read_status(socket)
    if not watch:
        click.echo(json.dumps(now, indent=2) if as_json else status_text(now))
    with suppress(KeyboardInterrupt):
        while watch:
            if not as_json:
                click.clear()
            click.echo(json.dumps(now) if as_json else watch_text(now))
            time.sleep(_WATCH_SECONDS)
            now = read_status(socket)
    sys.exit(EXIT_STATUS[now["verdict"]])
