"""`tagfloor node`, its subcommands, and `tagfloor relay`."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from appliance.cli.options import (
    FILE,
    NEW_FILE,
    UNCHECKED_FILE,
    installed_or_home,
    require_nodes,
    service_option,
    socket_option,
)
from appliance.cli.output import tell
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_replaceable
from appliance.system.paths import INSTALLED_REGISTRY, INSTALLED_SITE, INSTALLED_TICKET
from appliance.system.systemd import supervised


def _file_option(name: str, installed: Path, text: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        type=UNCHECKED_FILE,
        default=lambda: installed_or_home(installed.parent, installed.name),
        show_default=f"{installed.name} in {installed.parent}, or else in ~/.local/state/tagfloor",
        help=text,
    )


_registry_option = _file_option("--registry", INSTALLED_REGISTRY, "The box's list of nodes.")
_ticket_option = _file_option("--ticket", INSTALLED_TICKET, "Where this node keeps its ticket.")


@click.group(invoke_without_command=True, epilog="Example: tagfloor node --ticket north.ticket")
@_ticket_option
@service_option
@click.pass_context
def node(context: click.Context, ticket: Path, service: bool) -> None:
    """Send this computer's cameras to the box, or manage such computers.

    Without a subcommand this is the node's service. It runs the cameras that the box asks for.
    """
    require_nodes()
    if context.invoked_subcommand:
        return
    if not ticket.exists():
        raise UserError(f"there is no ticket at {ticket}. Run `tagfloor node join TICKET` first.")
    with supervised("tagfloor-node", service) as systemd:
        from appliance.nodes.enrolment import read_ticket
        from appliance.nodes.node import Node

        Node(read_ticket(ticket)).run(systemd)


@node.command(epilog="Example: sudo tagfloor node enrol north --address 192.168.1.10")
@click.argument("name")
@click.option("--address", required=True, help="The box's own fixed address, as the node sees it.")
@click.option("--port", type=click.IntRange(1024, 65535), default=7447, help="The relay's port.")
@click.option("--out", type=NEW_FILE, help="The ticket to write.  [default: NAME.ticket]")
@_registry_option
def enrol(name: str, address: str, port: int, out: Path | None, registry: Path) -> None:
    """On the box: admit a node, and write its ticket. An earlier ticket of that name ends."""
    from appliance.nodes import enrolment

    out = out or Path(f"{name}.ticket")
    if out.resolve() == registry.resolve():
        raise UserError(f"{out} is the list of nodes. Choose another --out.")
    require_replaceable(out, "a node's ticket")
    with _as_root():
        if enrolment.enrol(registry, name, address, port, out):
            tell(f"The earlier ticket of {name} no longer works.")
    if os.geteuid() == 0 and (user := os.environ.get("SUDO_UID")):
        os.chown(out, int(user), -1)  # who will copy it
    tell(
        f"Copy {out} to the node, run `sudo tagfloor node join {out.name}` there, and delete both "
        f'copies. Give its sensors node = "{name}" in the site file.'
    )


@node.command(epilog="Example: sudo tagfloor node revoke north")
@click.argument("name")
@_registry_option
def revoke(name: str, registry: Path) -> None:
    """On the box: shut a node out, at once."""
    from appliance.nodes import enrolment

    with _as_root():
        enrolment.revoke(registry, name)
    tell(f"The ticket of {name} no longer works.")


@node.command(epilog="Example: sudo tagfloor node join north.ticket")
@click.argument("file", metavar="TICKET", type=FILE)
@_ticket_option
def join(file: Path, ticket: Path) -> None:
    """On a node: keep this ticket, and run as that node from now on."""
    from appliance.nodes import enrolment

    if ticket == INSTALLED_TICKET and INSTALLED_SITE.exists():
        raise UserError(
            f"this computer has {INSTALLED_SITE}, so it is a box, and would stop playing. Run this "
            "on the node, or move that file away."
        )
    require_replaceable(ticket, "a node's ticket")
    with _as_root():
        joined = enrolment.join(file, ticket)
    _restart_services(ticket)
    tell(f"This is now node {joined.node} of the box at {joined.box.address}.")


@node.command(epilog="Example: sudo tagfloor node leave")
@_ticket_option
def leave(ticket: Path) -> None:
    """On a node: delete its ticket, and stop being a node."""
    if not ticket.exists():
        raise UserError(f"this is not a node, since there is no ticket at {ticket}.")
    with _as_root():
        require_replaceable(ticket, "a node's ticket")
        ticket.unlink()
    _restart_services(ticket)
    tell("This is no longer a node. Run `tagfloor node revoke` on the box too.")


@click.command(epilog="Example: tagfloor relay")
@_registry_option
@socket_option
@service_option
def relay(registry: Path, socket: Path, service: bool) -> None:
    """Pass the frames of the enrolled nodes to the engine.

    It opens no port while no node is enrolled.
    """
    require_nodes()
    with supervised("tagfloor-relay", service) as systemd:
        from appliance.nodes.relay import run_relay

        run_relay(registry, socket, systemd)


@contextmanager
def _as_root() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise UserError(f"{error.filename} is closed to this user. Use sudo.") from None


def _restart_services(ticket: Path) -> None:
    """The installed ticket decides which of them run."""
    if ticket == INSTALLED_TICKET:
        subprocess.run(["systemctl", "restart", "--no-block", "tagfloor.target"], check=False)
