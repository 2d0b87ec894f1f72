"""Simulated cameras behind real nodes and a real relay, all on this computer's loopback."""

import math
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from appliance.devices.driver import SensorHealth
from appliance.devices.mailbox import Address, Mailbox, SharedFrames
from appliance.devices.supervisor import Cameras
from appliance.model.errors import UserError
from appliance.nodes.enrolment import enrol, read_ticket
from appliance.nodes.node import Node
from appliance.nodes.relay import run_relay
from appliance.site.schema import MAX_NODE_SENSORS, Site
from appliance.system.systemd import SystemdService
from appliance.system.workers import Child

_LOOPBACK = "127.0.0.1"


class Network(NamedTuple):
    addresses: list[Address]  # of the nodes' mailboxes, for the simulator
    children: list[Child]
    health: Callable[[], dict[str, SensorHealth]]


@contextmanager
def behind_nodes(site: Site, count: int, frames: SharedFrames, engine: Path) -> Iterator[Network]:
    """The sensors are dealt out to `count` nodes. Their frames end up in `frames`."""
    fewest, most = math.ceil(len(site.sensors) / MAX_NODE_SENSORS), len(site.sensors)
    if not fewest <= count <= most:
        raise UserError(f"this site's sensors take {fewest} to {most} nodes. Change --nodes.")
    sensors = [
        one.model_copy(update={"node": f"node-{1 + n * count // most}", "serial": str(n)})
        for n, one in enumerate(site.sensors)
    ]
    with socket.create_server((_LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    registry, children = engine.with_name("nodes.json"), []
    with ExitStack() as stack:
        seen = stack.enter_context(closing(SharedFrames([one.shape for one in frames.mailboxes])))
        for name in dict.fromkeys(str(one.node) for one in sensors):
            enrol(registry, name, _LOOPBACK, port, ticket := engine.with_name(f"{name}.ticket"))
            own = {str(n): seen.mailboxes[n] for n, one in enumerate(sensors) if one.node == name}
            children.append(stack.enter_context(closing(Child(_node, ticket, own))))
        children.append(stack.enter_context(closing(Child(_relay, registry, engine))))
        cameras = stack.enter_context(closing(Cameras(sensors, frames.mailboxes, engine)))
        yield Network([one.address() for one in seen.mailboxes], children, cameras.health)


@dataclass
class _Simulated:
    mailbox: Mailbox

    def health(self) -> SensorHealth:
        return SensorHealth("streaming" if self.mailbox.received else "starting", 0.0)

    def close(self) -> None:
        """The simulator goes on."""


def _node(ticket: Path, mailboxes: dict[str | None, Mailbox]) -> None:
    node = Node(read_ticket(ticket), lambda camera: _Simulated(mailboxes[camera.serial]))
    node.run(SystemdService(lambda: False))


def _relay(registry: Path, engine: Path) -> None:
    run_relay(registry, engine, SystemdService(lambda: False))
