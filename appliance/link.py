"""The engine's Unix socket. Each packet is one message: a topic, a newline and JSON."""

import fcntl
import os
import select
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import ConfigDict, TypeAdapter, ValidationError

from appliance.errors import UserError
from appliance.frames import Shape
from appliance.headings import HeadingSample
from appliance.scene import Scene, SensorView
from appliance.site import MAX_SENSORS, Site

Topic = Literal["scene", "view", "headings"]

MOST_CLIENTS = 32
_LARGEST_REQUEST, _LARGEST_MESSAGE = 4096, 200_000

_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)
_SUBSCRIPTION = TypeAdapter(frozenset[Topic])
# Wrapped in a tuple, since pydantic takes no settings for a bare dataclass.
_CODECS: dict[str, TypeAdapter[Any]] = {
    "scene": TypeAdapter(tuple[Scene], config=_CONFIG),
    "view": TypeAdapter(tuple[SensorView], config=_CONFIG),
    "headings": TypeAdapter(tuple[list[HeadingSample]], config=_CONFIG),
}


_FRAMES = b"frames\n"  # the request, and the topic of its answer
_ANSWER_SECONDS = 5.0


@dataclass(frozen=True)
class Rig:
    """What the engine's frames are of. It is sent with a descriptor for each sensor's mailbox."""

    site: Site
    shapes: Sequence[Shape]
    source: str


_RIG = TypeAdapter(Rig)


class Audience(Protocol):
    """Whoever watches the engine. No call may block."""

    def admit(self) -> None: ...

    def wants(self, topic: Topic) -> bool: ...

    def publish(self, topic: Topic, message: Any) -> None: ...


class Server:
    """A client that does not keep up misses messages; the engine never waits for it."""

    def __init__(self, path: Path, rig: Rig | None = None, memories: Sequence[int] = ()) -> None:
        self._frames_answer = _FRAMES + _RIG.dump_json(rig) if rig else None
        self._memories = memories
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
        if path.is_socket():
            path.unlink()
        self._listener = _new_socket()
        self._listener.bind(str(path))
        path.chmod(0o660)
        self._listener.listen()
        self._clients: dict[socket.socket, frozenset[Topic]] = {}

    def admit(self) -> None:
        """Take in a new client, and hear what each one wants."""
        with suppress(OSError):
            client, _ = self._listener.accept()
            client.setblocking(False)
            self._clients[client] = frozenset()
            if len(self._clients) > MOST_CLIENTS:
                self._drop(next((c for c, topics in self._clients.items() if not topics), client))
        for client in list(self._clients):
            try:
                request = client.recv(_LARGEST_REQUEST)
                if request == _FRAMES and self._frames_answer:
                    socket.send_fds(client, [self._frames_answer], self._memories)
                else:
                    topics = request.removeprefix(b"subscribe\n")
                    self._clients[client] = _SUBSCRIPTION.validate_json(topics)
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
        self._path.unlink(missing_ok=True)
        self._lock.close()

    def _drop(self, client: socket.socket) -> None:
        del self._clients[client]
        client.close()


class Subscriber:
    """Outlives the engine: it connects whenever there is one."""

    def __init__(self, path: Path, topics: Iterable[Topic]) -> None:
        self._path = path
        self._request = b"subscribe\n" + _SUBSCRIPTION.dump_json(frozenset(topics))
        self._socket: socket.socket | None = None

    def newest(self) -> dict[str, Any]:
        """The last message on each topic since the previous call."""
        return dict(self.messages())

    def messages(self) -> list[tuple[str, Any]]:
        """Topic and content of everything since the previous call. Never waits."""
        bodies = []
        try:
            connection = self._socket or self._connect()
            while packet := connection.recv(_LARGEST_MESSAGE):
                topic, _, body = packet.partition(b"\n")
                bodies.append((topic.decode(), body))
            self.close()
        except BlockingIOError:
            pass
        except OSError:
            self.close()
        return [(topic, _CODECS[topic].validate_json(body)[0]) for topic, body in bodies]

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connect(self) -> socket.socket:
        self._socket = _new_socket()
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
    """None if no engine is running."""
    connection = _new_socket()
    connection.settimeout(_ANSWER_SECONDS)
    try:
        connection.connect(str(path))
        connection.send(_FRAMES, socket.MSG_NOSIGNAL)
        answer, memories, _, _ = socket.recv_fds(connection, _LARGEST_MESSAGE, MAX_SENSORS)
        rig = _RIG.validate_json(answer.removeprefix(_FRAMES))
        return FrameLoan(rig, memories, connection, Subscriber(path, ["headings"]))
    except (OSError, ValidationError) as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        cause = error if isinstance(error, OSError) else "it gave no frames"
        raise UserError(
            f"the engine on {path} cannot be used: {cause}. "
            "Check that you may use its socket, or restart it."
        ) from None


def _new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
