"""Sending OSC to one receiver over UDP."""

import socket
from collections.abc import Iterable
from typing import ClassVar

from pythonosc.osc_message_builder import OscMessageBuilder

from appliance.faults.table import Fault, FaultCode
from appliance.model.scene import Circle
from appliance.site.venue import host_and_port


def osc_message(address: str, types: str, arguments: Iterable[str | float]) -> bytes:
    """The types are given, since receivers refuse a whole number where a float is due."""
    builder = OscMessageBuilder(address)
    for kind, argument in zip(types, arguments, strict=True):
        builder.add_arg(argument, kind)
    return builder.build().dgram


def from_top_left(circle: Circle, field: tuple[float, float]) -> tuple[float, float, float, float]:
    """Its place and velocity, with y downwards and both sides of the field as 1."""
    width, depth = field
    x, y = (min(max(share, 0.0), 1.0) for share in (circle.x / width, 1 - circle.y / depth))
    return x, y, circle.vx / width, -circle.vy / depth


class UdpSender:
    """Only `connect` ever waits."""

    usual_port: ClassVar[int]
    fault_code: ClassVar[FaultCode]

    def __init__(self, address: str) -> None:
        self.address, self._receiver = address, host_and_port(address, self.usual_port)
        self._socket: socket.socket | None = None
        self.faults: list[Fault] = []

    def connect(self) -> None:
        """Does nothing while sending works."""
        if self._socket:
            return
        try:
            # IPv4 where a name has both, since that is all that most receivers listen on.
            found = socket.getaddrinfo(*self._receiver, 0, socket.SOCK_DGRAM)
            family, kind, *_, address = min(found)
            connection = socket.socket(family, kind | socket.SOCK_NONBLOCK)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
            connection.connect(address)
        except OSError as error:
            self._fail(error)
        else:
            self.faults = []
            self._greet(connection)
            self._socket = None if self.faults else connection

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def _greet(self, connection: socket.socket) -> None:
        """Sends whatever must come first."""

    def _send(self, connection: socket.socket | None, packet: bytes) -> bool:
        """Whether it left the box."""
        if not connection:
            return False
        try:
            try:
                connection.send(packet)
            except ConnectionRefusedError:  # that is about an earlier packet, but stops this one
                connection.send(packet)
        except (ConnectionRefusedError, BlockingIOError):
            return False
        except OSError as error:
            self._fail(error)
            return False
        return True

    def _fail(self, error: OSError) -> None:
        self._socket = None
        self.faults = [Fault(self.fault_code, f"{self.address}: {error.strerror}")]
