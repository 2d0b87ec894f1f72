"""The driver of cameras on nodes. It hands their mailboxes to the relay, which has the network."""

import socket
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from appliance.devices.driver import CameraId, SensorCause, SensorHealth
from appliance.devices.mailbox import Mailbox
from appliance.faults.log import FaultLog
from appliance.ipc.packets import LARGEST_PACKET, new_socket
from appliance.site.schema import Sensor

_SILENCE_SECONDS, _RETRY_SECONDS = 1.5, 0.25
_START_SECONDS = 2.0  # the relay starts beside the engine
_LISTING_SECONDS = 25.0


@dataclass(frozen=True)
class Request:
    """A client's one message. The cameras run until it hangs up."""

    nodes: Sequence[str] = ()  # to hear of, even if they are not enrolled
    cameras: Sequence[tuple[str, CameraId]] = ()  # each with its node, which is among those
    wants_listing: bool = False


@dataclass(frozen=True)
class NodeState:
    cause: SensorCause | None = None
    detail: str = ""
    version: str | None = None  # while it answers
    attached: Sequence[CameraId] | None = None  # once it has answered a request for them


@dataclass(frozen=True)
class RelayState:
    cameras: Sequence[SensorHealth] = ()  # as in the request
    nodes: dict[str, NodeState] = field(default_factory=dict)


REQUESTS, STATES = TypeAdapter(Request), TypeAdapter(RelayState)


def relay_socket(engine_socket: Path) -> Path:
    """In a folder of its own, which the relay's unit is shown without the rest."""
    return engine_socket.parent / "relay" / "relay.sock"


def _states(engine_socket: Path, request: Request, files: Sequence[int]) -> Iterator[RelayState]:
    """Several a second, until it raises OSError."""
    with new_socket() as connection:
        connection.settimeout(_SILENCE_SECONDS)
        connection.connect(str(relay_socket(engine_socket)))
        socket.send_fds(connection, [REQUESTS.dump_json(request)], files)
        while True:
            try:
                state = STATES.validate_json(connection.recv(LARGEST_PACKET))
            except ValueError:
                raise ConnectionError("it hung up") from None
            # The first may be from before it read the request.
            if len(state.cameras) == len(request.cameras) and set(request.nodes) <= {*state.nodes}:
                yield state


def node_states(
    engine_socket: Path, nodes: Collection[str], wants_listing: bool
) -> dict[str, NodeState]:
    """Of these nodes and all that are enrolled, once each has answered or is known not to."""

    def is_settled(node: NodeState) -> bool:
        if not node.version:
            return bool(node.cause)
        return node.attached is not None or not wants_listing

    deadline = time.monotonic() + _LISTING_SECONDS
    try:
        states = _states(engine_socket, Request(list(nodes), (), wants_listing), [])
        next(states)  # whose lists may be an earlier client's
        while not all(map(is_settled, (known := next(states).nodes).values())):
            if time.monotonic() > deadline:
                break
    except OSError as error:
        return dict.fromkeys(nodes, NodeState("relay_down", error.strerror or str(error)))
    return known


class RemoteCameras(threading.Thread):
    """Keeps the relay filling these sensors' mailboxes. Only `close` ever waits."""

    def __init__(self, wanted: Sequence[tuple[Sensor, Mailbox]], engine_socket: Path) -> None:
        super().__init__(name="relay", daemon=True)
        sensors, mailboxes = zip(*wanted, strict=True)
        cameras = [(one.node or "", CameraId(one.model, one.serial)) for one in sensors]
        self._request = Request(sorted({node for node, _ in cameras}), cameras)
        self._mailboxes, self._socket = mailboxes, engine_socket
        self._started_at = time.monotonic()
        self._health = {one.name: SensorHealth("starting", self._started_at) for one in sensors}
        self._stopping, self._log = threading.Event(), FaultLog()
        self.start()

    def health(self) -> dict[str, SensorHealth]:
        return {
            name: replace(health, received=mailbox.received, used=mailbox.used)
            for (name, health), mailbox in zip(self._health.items(), self._mailboxes, strict=True)
        }

    def close(self) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        files = [end.fileno() for mailbox in self._mailboxes for end in mailbox.address()[:2]]
        while not self._stopping.is_set():
            try:
                for state in _states(self._socket, self._request, files):
                    self._update(state.cameras)
                    if self._stopping.is_set():
                        return
            except OSError as error:
                if time.monotonic() - self._started_at > _START_SECONDS:
                    detail = error.strerror or str(error)
                    down = SensorHealth("dead", 0.0, "relay_down", detail)
                    self._update([down] * len(self._health))
                self._stopping.wait(_RETRY_SECONDS)

    def _update(self, healths: Sequence[SensorHealth]) -> None:
        now = time.monotonic()
        self._health = {
            name: replace(new, since=old.since if _phase(new) == _phase(old) else now)
            for (name, old), new in zip(self._health.items(), healths, strict=True)
        }
        faults = (health.fault(name) for name, health in self._health.items())
        self._log.update(filter(None, faults), now)


def _phase(health: SensorHealth) -> tuple[str, bool]:
    return health.state, health.cause is None
