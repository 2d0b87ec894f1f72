"""The engine's Unix socket. Each packet is one message: a topic, a newline and JSON."""

import fcntl
import json
import os
import select
import socket
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import ConfigDict, TypeAdapter, ValidationError

from appliance.errors import UserError
from appliance.faults import Fault
from appliance.frames import Shape
from appliance.guide import Guide
from appliance.headings import HeadingSample
from appliance.packets import LARGEST_PACKET, ORDER, STATUS, new_socket
from appliance.scene import Scene, SensorView
from appliance.site import MAX_SENSORS, Site
from appliance.venue_messages import Cue, VenueHealth

Topic = Literal["scene", "view", "headings", "faults", "guide", "cue"]

MOST_CLIENTS = 32
_LARGEST_REQUEST = 32_768
# The venue's process has a network. Its socket gives it no picture, and no say in play.
_VENUE_TOPICS = frozenset[Topic]({"scene", "cue"})
_MOST_VENUE_CLIENTS = 4

_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)
_SUBSCRIPTION = TypeAdapter(frozenset[Topic])
# Wrapped in a tuple, since pydantic takes no settings for a bare dataclass.
_CODECS: dict[str, TypeAdapter[Any]] = {
    "scene": TypeAdapter(tuple[Scene], config=_CONFIG),
    "view": TypeAdapter(tuple[SensorView], config=_CONFIG),
    "headings": TypeAdapter(tuple[list[HeadingSample]], config=_CONFIG),
    "faults": TypeAdapter(tuple[list[Fault]], config=_CONFIG),
    "guide": TypeAdapter(tuple[Guide], config=_CONFIG),
    "cue": TypeAdapter(tuple[Cue], config=_CONFIG),
}
_GUIDE = b"guide\n"


_FRAMES = b"frames\n"  # the request, and the topic of its answer
_ANSWER_SECONDS = 5.0


@dataclass(frozen=True)
class Rig:
    """What the engine's frames are of. It is sent with a descriptor for each sensor's mailbox."""

    site: Site
    shapes: Sequence[Shape]
    source: str
    calibration: Path | None  # its folder


_RIG = TypeAdapter(Rig)


@dataclass(frozen=True)
class DisplayHealth:
    """The display may write nowhere, so it tells the engine."""

    t: float
    frames: int  # drawn since it started
    rate: float
    size: tuple[int, int] | None
    faults: Sequence[Fault]


_DISPLAY, _DISPLAY_HEALTH = b"display\n", TypeAdapter(DisplayHealth)
_VENUE, _VENUE_HEALTH = b"venue\n", TypeAdapter(VenueHealth)


def venue_socket(path: Path) -> Path:
    """In a folder of its own, which the venue's unit is shown without the rest."""
    return path.parent / "venue" / path.name


def _listen(path: Path) -> socket.socket:
    path.parent.mkdir(exist_ok=True)
    if path.is_socket():
        path.unlink()
    listener = new_socket()
    listener.bind(str(path))
    path.chmod(0o660)
    listener.listen()
    return listener


class Audience(Protocol):
    """Whoever watches the engine. No call may block."""

    def admit(self) -> None: ...

    def wants(self, topic: Topic) -> bool: ...

    def publish(self, topic: Topic, message: Any) -> None: ...


class Server:
    """A client that does not keep up misses messages; the engine never waits for it."""

    def __init__(self, path: Path) -> None:
        self.status: Callable[[], dict[str, Any]] = dict  # the answer to a request for it
        self.obey: Callable[[str], dict[str, Any]] | None = None  # while there is play
        self.venue: VenueHealth | None = None  # the latest word from it
        self.is_resting = False  # closed, so that a request for frames waits for the sensors
        self._guides: dict[socket.socket, Guide] = {}
        self._displays: dict[socket.socket, DisplayHealth] = {}
        self._loan: tuple[Callable[[], Rig], Sequence[int]] | None = None
        self._borrowers: set[socket.socket] = set()
        self._venue_clients: list[socket.socket] = []
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._lock = path.with_name(f"{path.name}.lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise UserError(
                f"another engine is running on {path}. Stop it, or choose another --socket."
            ) from None
        self._listener, self._venue_listener = _listen(path), _listen(venue_socket(path))
        self._clients: dict[socket.socket, frozenset[Topic]] = {}

    @property
    def display(self) -> DisplayHealth | None:
        """The latest word from a display that is still connected."""
        return max(self._displays.values(), key=lambda health: health.t, default=None)

    @property
    def guide(self) -> Guide | None:
        """It lasts as long as its sender's connection, so a broken-off step leaves none behind."""
        return next(reversed(self._guides.values()), None)

    @property
    def has_borrower(self) -> bool:
        return bool(self._borrowers)

    def lend(self, rig: Callable[[], Rig], memories: Sequence[int]) -> None:
        self._loan = rig, memories
        for client in self._borrowers:
            with suppress(OSError):
                self._send_loan(client)

    def end_loans(self) -> None:
        self._loan = None
        for client in list(self._borrowers):
            self._drop(client)

    def admit(self) -> None:
        """Take in a new client, and hear what each one wants."""
        with suppress(OSError):
            client, _ = self._listener.accept()
            client.setblocking(False)
            self._clients[client] = frozenset()
            if len(self._clients) > MOST_CLIENTS:
                self._drop(next((c for c, topics in self._clients.items() if not topics), client))
        with suppress(OSError):
            client, _ = self._venue_listener.accept()
            client.setblocking(False)
            self._clients[client] = frozenset()
            self._venue_clients.append(client)
            if len(self._venue_clients) > _MOST_VENUE_CLIENTS:
                self._drop(self._venue_clients[0])
        for client in list(self._clients):
            hear = self._hear_venue if client in self._venue_clients else self._hear
            try:
                hear(client, client.recv(_LARGEST_REQUEST))
            except BlockingIOError:
                pass
            except (OSError, ValidationError):
                self._drop(client)

    def wants(self, topic: Topic) -> bool:
        return any(topic in topics for topics in self._clients.values())

    def publish(self, topic: Topic, message: Any) -> None:
        packet = f"{topic}\n".encode() + _CODECS[topic].dump_json((message,))
        for client, topics in self._clients.items():
            if topic in topics:
                with suppress(OSError):
                    client.send(packet, socket.MSG_NOSIGNAL)

    def close(self) -> None:
        for client in list(self._clients):
            self._drop(client)
        self._listener.close()
        self._venue_listener.close()
        self._path.unlink(missing_ok=True)
        venue_socket(self._path).unlink(missing_ok=True)
        self._lock.close()

    def _hear(self, client: socket.socket, request: bytes) -> None:
        if request == STATUS:
            client.send(STATUS + json.dumps(self.status()).encode(), socket.MSG_NOSIGNAL)
        elif request.startswith(ORDER):
            order = request.removeprefix(ORDER).decode(errors="replace")
            answer = self.obey(order) if self.obey else {"refused": "there is no play just now"}
            client.send(ORDER + json.dumps(answer).encode(), socket.MSG_NOSIGNAL)
        elif request.startswith(_GUIDE):
            self._guides[client] = _CODECS["guide"].validate_json(request.removeprefix(_GUIDE))[0]
        elif request == _FRAMES and (self._loan or self.is_resting):
            self._send_loan(client)
            self._borrowers.add(client)
        elif request.startswith(_DISPLAY):
            self._displays[client] = _DISPLAY_HEALTH.validate_json(request.removeprefix(_DISPLAY))
        else:
            self._clients[client] = _topics(request)

    def _hear_venue(self, client: socket.socket, request: bytes) -> None:
        if request == STATUS:
            self._hear(client, request)
        elif request.startswith(_VENUE):
            self.venue = _VENUE_HEALTH.validate_json(request.removeprefix(_VENUE))
        else:
            self._clients[client] = _topics(request) & _VENUE_TOPICS

    def _send_loan(self, client: socket.socket) -> None:
        if self._loan:
            rig, memories = self._loan
            socket.send_fds(client, [_FRAMES + _RIG.dump_json(rig())], memories)

    def _drop(self, client: socket.socket) -> None:
        if client in self._venue_clients:
            self._venue_clients.remove(client)
        self._displays.pop(client, None)
        self._guides.pop(client, None)
        self._borrowers.discard(client)
        del self._clients[client]
        client.close()


def _topics(request: bytes) -> frozenset[Topic]:
    return _SUBSCRIPTION.validate_json(request.removeprefix(b"subscribe\n"))


class Subscriber:
    """Outlives the engine: it connects whenever there is one."""

    def __init__(self, path: Path, topics: Iterable[Topic]) -> None:
        self._path = path
        self._request = b"subscribe\n" + _SUBSCRIPTION.dump_json(frozenset(topics))
        self._socket: socket.socket | None = None

    @property
    def is_connected(self) -> bool:
        return self._socket is not None

    def wait(self, seconds: float) -> None:
        """For a message, at most this long."""
        select.select([self._socket] if self._socket else [], [], [], seconds)

    def newest(self) -> dict[str, Any]:
        """The last message on each topic since the previous call."""
        return dict(self.messages())

    def messages(self) -> list[tuple[str, Any]]:
        """Topic and content of everything since the previous call. Never waits."""
        bodies = []
        try:
            connection = self._socket or self._connect()
            while packet := connection.recv(LARGEST_PACKET):
                topic, _, body = packet.partition(b"\n")
                bodies.append((topic.decode(), body))
            self.close()
        except BlockingIOError:
            pass
        except OSError:
            self.close()
        return [(topic, _CODECS[topic].validate_json(body)[0]) for topic, body in bodies]

    def report(self, health: DisplayHealth) -> None:
        self._send(_DISPLAY + _DISPLAY_HEALTH.dump_json(health))

    def report_venue(self, health: VenueHealth) -> None:
        self._send(_VENUE + _VENUE_HEALTH.dump_json(health))

    def show(self, guide: Guide) -> None:
        self._send(_GUIDE + _CODECS["guide"].dump_json((guide,)))

    def _send(self, packet: bytes) -> None:
        """Lost if there is no engine to hear it."""
        if self._socket:
            with suppress(OSError):
                self._socket.send(packet, socket.MSG_NOSIGNAL)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connect(self) -> socket.socket:
        self._socket = new_socket()
        self._socket.connect(str(self._path))
        self._socket.send(self._request, socket.MSG_NOSIGNAL)
        return self._socket


@dataclass(frozen=True)
class FrameLoan:
    rig: Rig
    memories: list[int]  # read-only
    connection: socket.socket
    subscriber: Subscriber

    def headings(self, t: float) -> list[HeadingSample]:
        return [sample for _, samples in self.subscriber.messages() for sample in samples]

    def is_over(self) -> bool:
        """Whether the engine has gone: it sends nothing more, so all there is to read is that."""
        return bool(select.select([self.connection], [], [], 0)[0])

    def close(self) -> None:
        self.connection.close()
        self.subscriber.close()
        for memory in self.memories:
            os.close(memory)


def borrow_frames(path: Path) -> FrameLoan | None:
    """None if no engine is running. A closed playground opens for as long as the loan lasts."""
    connection = new_socket()
    connection.settimeout(_ANSWER_SECONDS)
    try:
        connection.connect(str(path))
        connection.send(_FRAMES, socket.MSG_NOSIGNAL)
        answer, memories, _, _ = socket.recv_fds(connection, LARGEST_PACKET, MAX_SENSORS)
        rig = _RIG.validate_json(answer.removeprefix(_FRAMES))
        return FrameLoan(rig, memories, connection, Subscriber(path, ["headings"]))
    except (OSError, ValidationError) as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        cause = error if isinstance(error, OSError) else "it gave no frames"
        raise UserError(
            f"the engine on {path} cannot be used: {cause}. `tagfloor status` says why."
        ) from None
