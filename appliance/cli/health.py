"""`tagfloor status`, `tagfloor faults`, `tagfloor doctor` and `tagfloor snapshot`."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from appliance.cli.options import (
    NEW_FILE,
    json_option,
    logs_option,
    socket_option,
    watched_site_option,
)
from appliance.cli.output import print_text, tell
from appliance.diagnosis.status_text import status_text, watch_text
from appliance.faults.table import FAULTS
from appliance.ipc.status import EXIT_STATUS, Status, read_status
from appliance.model.errors import UserError
from appliance.storage.files.atomic import replace_file
from appliance.storage.files.overwriting import require_replaceable
from appliance.system.paths import INSTALLED_SITE, INSTALLED_TICKET

_WATCH_SECONDS = 0.5
_DEFAULT_BUNDLE = "tagfloor-support.zip"
_TRIAL = "Trying the tick on simulated players. The first time, this compiles for a while."


def _status(socket: Path) -> Status:
    now = read_status(socket)
    if not now["answered"] and INSTALLED_TICKET.exists():
        raise UserError(
            "this computer is a node, so ask on the box. `journalctl -u tagfloor-node` says "
            "whether it reaches the box."
        )
    return now if now["answered"] else now | _installed()


def _installed() -> Status:
    """Which box this is, for when its engine cannot say."""
    from importlib.metadata import version

    from appliance.site.name import site_name

    return Status(name=site_name(INSTALLED_SITE), version=version("tagfloor"))


@click.command(epilog="Example: tagfloor status --watch")
@click.option("--watch", is_flag=True, help="Keep it up to date, with a map, until Ctrl-C.")
@socket_option
@json_option
def status(watch: bool, socket: Path, as_json: bool) -> None:
    """Say whether the appliance works, and if not, what to do.

    It exits with 0 for fine, 1 for degraded and 2 for down.
    """
    now = _status(socket)
    if not watch:
        print_text(now, as_json, status_text)
    with suppress(KeyboardInterrupt):
        while watch:
            if not as_json:
                click.clear()
            click.echo(json.dumps(now) if as_json else watch_text(now))
            time.sleep(_WATCH_SECONDS)
            now = _status(socket)
    sys.exit(EXIT_STATUS[now["verdict"]])


@click.command(epilog="Example: tagfloor faults sensor-absent")
@click.argument("code", default="")
def faults(code: str) -> None:
    """Explain the fault with this code, all whose codes contain it, or all there are."""
    if not (found := {one: advice for one, advice in FAULTS.items() if code.lower() in one}):
        raise UserError(f"no fault's code contains {code!r}. `tagfloor faults` lists them all.")
    for one, (severity, cause, remedy, _) in found.items():
        advice = click.wrap_text(f"{cause} {remedy}", initial_indent="  ", subsequent_indent="  ")
        click.echo(f"{one} ({severity})\n{advice}")


@click.command(epilog="Example: tagfloor doctor --bundle")
@click.option(
    "--bundle",
    type=NEW_FILE,
    is_flag=False,
    flag_value=_DEFAULT_BUNDLE,
    metavar="[FILE.zip]",
    help=f"Also write an archive for support.  [default: {_DEFAULT_BUNDLE}]",
)
@watched_site_option
@logs_option
@socket_option
@json_option
def doctor(
    bundle: Path | None, site_file: Path | None, logs: Path, socket: Path, as_json: bool
) -> None:
    """Check the box and its set-up, without disturbing a game.

    If the engine is not playing, it also times a short simulated game, whose median tick must take
    under 15 ms.
    It exits with 0 for fine, 1 for degraded and 2 for down.
    """
    from appliance.diagnosis.bundle import write_bundle
    from appliance.diagnosis.doctor import Doctor
    from appliance.diagnosis.doctor_text import finding_text, findings_json, summary_text

    if bundle:
        require_replaceable(bundle, "a support archive")
    now = _status(socket)
    checks = Doctor(site_file or Path(now.get("site", INSTALLED_SITE)), logs, socket, now)
    findings = {}
    for name, finding in checks.findings(lambda: tell(_TRIAL)):
        findings[name] = finding
        if not as_json:
            click.echo(finding_text(name, finding))
    report = findings_json(findings)
    print_text(report, as_json, lambda _: f"\n{summary_text(report)}")
    if bundle:
        write_bundle(bundle, report, now, checks.site)
        tell(f"Saved {bundle}. It holds no picture and no game log.")
    sys.exit(EXIT_STATUS[report["verdict"]])


@click.command(epilog="Example: tagfloor snapshot now.png")
@click.argument("file", metavar="FILE.png", type=NEW_FILE)
@socket_option
def snapshot(file: Path, socket: Path) -> None:
    """Save a picture of what is drawn, beside what the sensors see."""
    if file.suffix.lower() != ".png":
        raise UserError(f"a snapshot is a PNG. Give a name that ends in .png, not {file.name}.")
    from appliance.diagnosis.snapshot import take_snapshot

    replace_file(file, take_snapshot(socket))
    tell(f"Saved {file}.")
