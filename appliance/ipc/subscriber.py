"""The end of a process that follows the engine."""

import select
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from appliance.ipc.messages import DisplayHealth, PanelHealth, Topic, VenueHealth, decode, encode
from appliance.ipc.packets import LARGEST_PACKET, new_socket
from appliance.model.errors import UserError
from appliance.model.scene import Guide


class Subscriber:
    """A client of the engine, which connects again whenever the engine restarts."""

    def __init__(self, path: Path, topics: Iterable[Topic]) -> None:
        self._path = path
        self._request = encode("subscribe", frozenset(topics))
        self._socket: socket.socket | None = None

    @property
    def is_connected(self) -> bool:
        return self._socket is not None

    def wait(self, seconds: float) -> None:
        """Waits for a message, at most this long."""
        select.select([self._socket] if self._socket else [], [], [], seconds)

    def newest(self) -> dict[str, Any]:
        """The last message on each topic since the previous call."""
        return dict(self.messages())

    def messages(self) -> list[tuple[str, Any]]:
        """Topic and content of everything since the previous call. Never waits."""
        packets = []
        try:
            connection = self._socket or self._connect()
            while packet := connection.recv(LARGEST_PACKET):
                packets.append(packet)
            self.close()
        except (BlockingIOError, ConnectionResetError):  # a reset comes before its last words
            pass
        except OSError:
            self.close()
        try:
            return list(map(decode, packets))
        except ValueError:
            raise UserError(
                f"the engine on {self._path} is of another version. Restart it."
            ) from None

    def report(self, health: DisplayHealth) -> None:
        self._send(encode("display", health))

    def report_venue(self, health: VenueHealth) -> None:
        self._send(encode("venue", health))

    def acknowledge(self, event: int) -> None:
        self._send(encode("acknowledge", event))

    def report_panel(self, health: PanelHealth) -> None:
        self._send(encode("panel", health))

    def ask_for_pairing(self, is_wanted: bool) -> None:
        self._send(encode("pairing", is_wanted))

    def show(self, guide: Guide) -> None:
        self._send(encode("guide", guide))

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _send(self, packet: bytes) -> None:
        """Lost if there is no engine to hear it."""
        if self._socket:
            with suppress(OSError):
                self._socket.send(packet)

    def _connect(self) -> socket.socket:
        self._socket = new_socket()
        try:
            self._socket.connect(str(self._path))
        except BlockingIOError:  # the queue is full, and nothing is under way
            raise ConnectionRefusedError from None
        self._socket.send(self._request)
        return self._socket
