"""The box's end of the network: it fills its clients' mailboxes with the frames of nodes."""

import logging
import math
import os
import select
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import zenoh

from appliance.devices.driver import CameraId, SensorHealth
from appliance.devices.mailbox import Sender
from appliance.devices.remote import REQUESTS, STATES, NodeState, RelayState, Request, relay_socket
from appliance.ipc.packets import LARGEST_PACKET, new_socket
from appliance.model.errors import UserError
from appliance.model.sensors import MODELS
from appliance.nodes import sessions
from appliance.nodes.enrolment import Peer, Registry, has_address, read_registry
from appliance.nodes.link import NodeLink
from appliance.site.schema import MAX_NODE_SENSORS, MAX_SENSORS
from appliance.storage.files.folders import file_stamp, locked
from appliance.system.systemd import SystemdService

_ASK_SECONDS, _TELL_SECONDS, _RETRY_SECONDS = 0.1, 0.25, 1.0
_MOST_CLIENTS = 16

logger = logging.getLogger(__name__)


def run_relay(registry_file: Path, engine_socket: Path, systemd: SystemdService) -> None:
    path = relay_socket(engine_socket)
    path.parent.mkdir(0o770, parents=True, exist_ok=True)
    refusal = f"another relay is running on {path}. Stop it, or give a --socket in another folder."
    with locked(path.parent, refusal), new_socket() as listener:
        path.unlink(missing_ok=True)
        listener.bind(str(path))
        path.chmod(0o666)  # the folders above it say who may connect
        listener.listen()
        with closing(_Network(registry_file)) as network:
            relay = _Relay(listener, network)
            while not systemd.is_stopped():
                relay.step()
                systemd.completed()


class _Network:
    """The session with the enrolled nodes. With none, there is no session and no port."""

    def __init__(self, registry_file: Path) -> None:
        self._file, self._stamp = registry_file, object()
        self._registry: Registry | None = None
        self._session = ExitStack()
        self._endpoints: set[str] | None = None  # on which it listens
        self._enrolled: dict[str, Peer] = {}
        self._due, self._refused_at, self._trouble = 0.0, -math.inf, ""
        self._log = _zenoh_log()
        self.lock = threading.Lock()  # for the links, which Zenoh's threads also use
        self.links: dict[str, NodeLink] = {}
        self.asks: dict[str, zenoh.Publisher] = {}

    def review(self, now: float) -> None:
        with suppress(BlockingIOError):
            said = os.read(self._log, 1 << 16)
            if b"certificate" in said or b"fatal alert" in said:
                self._refused_at = now
        stamp = file_stamp(self._file)
        if stamp == self._stamp and now < self._due:
            return
        self._due = now + _RETRY_SECONDS
        try:
            if stamp != self._stamp:
                self._registry, self._endpoints = None, None
                self.close()
                self._registry, self._stamp = read_registry(self._file), stamp
            self._listen(now)
            self._trouble = ""
        except (UserError, OSError, zenoh.ZError) as error:
            trouble = str(error).partition(" at /")[0]  # Zenoh adds a place in its source
            if trouble != self._trouble:
                logger.error("%s", trouble)
            self._trouble = trouble

    def state(self, name: str, listing: float, now: float) -> NodeState:
        if self._trouble:
            return NodeState("relay_down", self._trouble)
        if name not in self.links:
            return NodeState("node_unknown", f"node {name}")
        if (peer := self._enrolled[name]).endpoint not in (self._endpoints or ()):
            return NodeState("node_down", f"node {name} calls {peer.address}, which the box lacks")
        return self.links[name].state(listing, self._refused_at, now)

    def close(self) -> None:
        self.asks = {}
        self._session.close()

    def _listen(self, now: float) -> None:
        nodes = self._registry.nodes if self._registry else {}
        endpoints = {one.endpoint for one in nodes.values() if has_address(one.address)}
        if endpoints == self._endpoints:
            return
        self.close()
        self._endpoints = None
        self.links = {
            name: self.links[name] if self._enrolled.get(name) == peer else NodeLink(name, now)
            for name, peer in nodes.items()
        }
        self._enrolled = dict(nodes)
        if self._registry and endpoints:
            session = self._session.enter_context(sessions.open_relay(self._registry, endpoints))
            for name, link in self.links.items():
                self._subscribe(session, sessions.REPORT.format(name), link.take_report)
                self._subscribe(session, sessions.FRAME.format(name), link.take_frame)
                self.asks[name] = sessions.publisher(session, sessions.ASK.format(name), True)
            logger.info("listening on %s for %s", ", ".join(sorted(endpoints)), ", ".join(nodes))
        self._endpoints = endpoints

    def _subscribe(
        self, session: zenoh.Session, key: str, take: Callable[[bytes, float], None]
    ) -> None:
        def on_sample(sample: zenoh.Sample) -> None:
            with self.lock:
                take(sample.payload.to_bytes(), time.monotonic())

        # In Zenoh's own thread, which saves waking another for every frame.
        session.declare_subscriber(key, zenoh.handlers.Callback(on_sample, indirect=False))


def _zenoh_log() -> int:
    """Zenoh tells of a refused certificate only in its log, which it writes to standard output."""
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    os.dup2(writing, 1)
    os.environ.pop("RUST_LOG", None)
    zenoh.init_log_from_env_or("zenoh_link_tls=warn")
    return reading


@dataclass
class _Client:
    request: Request = field(default_factory=Request)
    senders: list[Sender] = field(default_factory=list)


class _Relay:
    def __init__(self, listener: socket.socket, network: _Network) -> None:
        self._listener, self._network = listener, network
        self._clients: dict[socket.socket, _Client] = {}
        self._listing = self._ask_at = self._tell_at = 0.0

    def step(self) -> None:
        wait = max(self._ask_at - time.monotonic(), 0)
        for ready in select.select([self._listener, *self._clients], [], [], wait)[0]:
            with suppress(BlockingIOError):
                self._accept() if ready is self._listener else self._hear(ready)
        if (now := time.monotonic()) >= self._ask_at:
            self._ask_at = now + _ASK_SECONDS
            self._network.review(now)
            self._ask()
        if now >= self._tell_at:
            self._tell_at = now + _TELL_SECONDS
            for connection, client in self._clients.items():
                with suppress(OSError):  # one that does not keep up misses it
                    connection.send(STATES.dump_json(self._state(client.request)))

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        connection.setblocking(False)
        if len(self._clients) < _MOST_CLIENTS:
            self._clients[connection] = _Client()
        else:
            connection.close()

    def _hear(self, connection: socket.socket) -> None:
        """A client's request comes with two descriptors for each camera's mailbox."""
        try:
            packet, files, _, _ = socket.recv_fds(connection, LARGEST_PACKET, 2 * MAX_SENSORS)
            ends = [Connection(one) for one in files]  # which close when they are let go
            request = REQUESTS.validate_json(packet)
            senders = [
                Sender((socket.socket(fileno=os.dup(bell.fileno())), memory, MODELS[model].shape))
                for (_, (model, _)), bell, memory in zip(
                    request.cameras, ends[::2], ends[1::2], strict=True
                )
            ]
        except (OSError, ValueError, KeyError):  # also when it hangs up
            del self._clients[connection]
            connection.close()
            return
        self._clients[connection] = _Client(request, senders)
        if request.wants_listing:
            self._listing = time.monotonic()

    def _ask(self) -> None:
        wanted: dict[str, dict[CameraId, list[Sender]]] = defaultdict(dict)
        for client in self._clients.values():
            for (node, camera), sender in zip(client.request.cameras, client.senders, strict=True):
                if camera in wanted[node] or len(wanted[node]) < MAX_NODE_SENSORS:
                    wanted[node].setdefault(camera, []).append(sender)
        listing = self._listing * any(one.request.wants_listing for one in self._clients.values())
        for name, publisher in self._network.asks.items():
            with self._network.lock:
                ask = self._network.links[name].ask(wanted[name], listing, time.monotonic())
            publisher.put(ask.model_dump_json())

    def _state(self, request: Request) -> RelayState:
        network, cameras = self._network, []
        with network.lock:
            now, names = time.monotonic(), {*network.links, *request.nodes, *dict(request.cameras)}
            nodes = {name: network.state(name, self._listing, now) for name in sorted(names)}
        for name, camera in request.cameras:
            node = nodes[name]
            if name in network.asks:
                with network.lock:
                    cameras.append(network.links[name].health(camera, node, now))
            else:
                cameras.append(SensorHealth("dead", now, node.cause, node.detail))
        return RelayState(cameras, nodes)
