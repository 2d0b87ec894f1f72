"""`tagfloor panel` and its subcommands."""

import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from appliance.cli.options import (
    FILE,
    FiniteRange,
    installed_or_home,
    json_option,
    service_option,
    socket_option,
)
from appliance.cli.output import print_text, tell
from appliance.ipc.status import faults_of, read_status
from appliance.model.errors import UserError
from appliance.system.paths import INSTALLED_PAIRINGS
from appliance.system.systemd import supervised

_CREDENTIAL = "tagfloor-panel"

_pairings_option = click.option(
    "--pairings",
    "folder",
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    default=lambda: installed_or_home(INSTALLED_PAIRINGS, "pairings"),
    show_default=f"pairings in {INSTALLED_PAIRINGS}, or else in ~/.local/state/tagfloor",
    help="The folder that says who is let in.",
)


@click.group(invoke_without_command=True, epilog="Example: tagfloor panel pair")
@click.option("--certificate", type=FILE, help="Serve HTTPS, with this PEM certificate and key.")
@_pairings_option
@socket_option
@service_option
@click.pass_context
def panel(
    context: click.Context, certificate: Path | None, folder: Path, socket: Path, service: bool
) -> None:
    """Serve the panel for staff's phones, or say who may use it.

    Without a subcommand this is the panel's service. It opens no port until the engine's site file
    has [panel].
    """
    if context.invoked_subcommand:
        return
    if credentials := os.environ.get("CREDENTIALS_DIRECTORY"):
        certificate = certificate or next(Path(credentials).glob(_CREDENTIAL), None)
    with supervised("tagfloor-panel", service) as systemd:
        from appliance.panel.service import run_panel

        run_panel(socket, folder, certificate, systemd)


@panel.command(epilog='Example: tagfloor panel pair --name "Gym teacher"')
@click.option("--name", default="", help="For the list.  [default: its kind and address]")
@_pairings_option
@socket_option
def pair(name: str, folder: Path, socket: Path) -> None:
    """Print a link and its QR code, which let one phone in within five minutes."""
    from appliance.panel.pairings import CODE_SECONDS, Pairings, pairing_link

    status = read_status(socket)
    if not ((served := status.get("panel")) and served["url"]):
        causes = ("panel-", "engine-", "site-")
        fault = next((one for one in faults_of(status) if one.code.startswith(causes)), None)
        remedy = "Add [panel] to the site file, and run `sudo systemctl reload tagfloor.target`."
        raise UserError(f"the panel is not being served. {fault or remedy}")
    show_link(pairing_link(served["url"], Pairings(folder).add("code", name.strip(), CODE_SECONDS)))


def show_link(link: str) -> None:
    import segno

    if sys.stderr.isatty():
        segno.make_qr(link).terminal(sys.stderr, border=2)
    tell("Open this link on a phone on the same network. It works once, within five minutes.")
    click.echo(link)


@panel.command(epilog="Example: tagfloor panel token till")
@click.argument("name")
@click.option("--days", type=FiniteRange(0, 36500, min_open=True), help="Let it expire after this.")
@_pairings_option
def token(name: str, days: float | None, folder: Path) -> None:
    """Print a new token, with which a controller or a till can use the API."""
    from appliance.panel.pairings import DAY_SECONDS, Pairings

    if not name.strip():
        raise UserError("give the token a name, as in `tagfloor panel token till`.")
    click.echo(Pairings(folder).add("token", name.strip(), days and days * DAY_SECONDS))
    tell("Keep it secret. It cannot be shown again.")


@panel.command("list", epilog="Example: tagfloor panel list")
@_pairings_option
@json_option
def list_pairings(folder: Path, as_json: bool) -> None:
    """List the phones, tokens and unused codes that are let in."""
    from appliance.panel.pairings import Pairings

    rows = [
        one.model_dump(exclude={"format"})
        | {"made": _date(one.made), "expires": _date(one.expires)}
        for one in Pairings(folder).listed()
    ]
    print_text(rows, as_json, _table)


def _date(t: float | None) -> str | None:
    return None if t is None else datetime.fromtimestamp(t).astimezone().isoformat(" ", "seconds")


def _table(rows: list[dict[str, Any]]) -> str:
    line = "{id:10}{kind:7}{made:18.16}{expires:18.16}{name}".format_map
    heading = line({key: key for key in ("id", "kind", "made", "expires", "name")})
    lines = [line(row | {"expires": row["expires"] or "never"}) for row in rows]
    return "\n".join([heading, *lines]) if rows else "Nobody is paired."


@panel.command(epilog="Example: tagfloor panel revoke till")
@click.argument("which", metavar="[ID|NAME]", required=False)
@click.option("--all", "everyone", is_flag=True, help="Every phone, token and code.")
@_pairings_option
def revoke(which: str | None, everyone: bool, folder: Path) -> None:
    """Shut a phone or a token out, at once."""
    from appliance.panel.pairings import Pairings

    if bool(which) == everyone:
        raise UserError("give either an id or a name from `tagfloor panel list`, or --all.")
    pairings, wanted = Pairings(folder), (which or "").strip().casefold()
    found = [
        one for one in pairings.listed() if everyone or wanted in (one.id, one.name.casefold())
    ]
    if which and not found:
        raise UserError(f"nothing has the id or the name {which!r}. See `tagfloor panel list`.")
    pairings.revoke(found)
    tell(
        "\n".join(f"Revoked {one.kind} {one.id} {one.name}" for one in found) or "Nobody is paired."
    )
