"""One socket and its clients, none of whom can hold the engine up or keep another out."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from appliance.ipc.messages import DisplayHealth, Topic
from appliance.ipc.packets import new_socket
from appliance.model.scene import Guide

LARGEST_REQUEST = 32_768
_ARRIVALS_A_TICK = _REQUESTS_A_TICK = 4


@dataclass(eq=False)
class Client:
    connection: socket.socket
    topics: frozenset[Topic] = frozenset()
    is_reading: bool = True
    reads_frames: bool = False
    health: DisplayHealth | None = None
    guide: Guide | None = None

    def send(self, packet: bytes, descriptors: Sequence[int] = ()) -> None:
        """A client that does not keep up misses it."""
        try:
            socket.send_fds(self.connection, [packet], descriptors)
            self.is_reading = True
        except OSError:
            self.is_reading = False

    @property
    def priority(self) -> tuple[bool, bool]:
        """When there are too many clients, the one with the lowest is dropped."""
        is_at_work = bool(self.health or self.guide or self.reads_frames)
        return is_at_work, bool(self.topics) and self.is_reading


class Listener:
    def __init__(self, path: Path, most: int, handle: Callable[[Client, bytes], None]) -> None:
        """`handle` raises ValueError at nonsense, and its sender is dropped."""
        self._path, self._most, self._handle = path, most, handle
        self.clients: list[Client] = []
        path.parent.mkdir(exist_ok=True)
        if path.is_socket():
            path.unlink()
        self._socket = new_socket()
        self._socket.bind(str(path))
        path.chmod(0o660)
        self._socket.listen()

    def serve(self) -> None:
        """Take in new clients, and a few requests from each, so that no backlog lasts."""
        known = len(self.clients)
        with suppress(OSError):
            for _ in range(_ARRIVALS_A_TICK):
                connection, _ = self._socket.accept()
                connection.setblocking(False)
                self.clients.append(Client(connection))
        newcomers = self.clients[known:]
        for client in list(self.clients):
            try:
                for _ in range(_REQUESTS_A_TICK):
                    self._handle(client, client.connection.recv(LARGEST_REQUEST))
            except (BlockingIOError, ConnectionResetError):  # a reset comes before its last words
                pass
            except (OSError, ValueError):
                self.drop(client)
        while len(self.clients) > self._most:
            self.drop(min(self.clients, key=lambda client: (client in newcomers, client.priority)))

    def drop(self, client: Client) -> None:
        self.clients.remove(client)
        client.connection.close()

    def close(self) -> None:
        for client in list(self.clients):
            self.drop(client)
        self._socket.close()
        self._path.unlink(missing_ok=True)
