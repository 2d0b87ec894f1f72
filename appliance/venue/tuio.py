"""Sending the players to a TUIO client."""

import itertools
import math
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from appliance.faults.table import Fault
from appliance.model.errors import UserError
from appliance.model.scene import Scene
from appliance.site.address import host_and_port
from appliance.site.venue import TUIO_PORT
from appliance.venue.cursors import Cursor, Cursors, bundles

_HEARTBEAT_SECONDS = 1.0
_LAST_FRAME = 2**31 - 1  # OSC's largest number. Then comes 1, since clients take 0 for none


class TuioSender:
    """Only `connect` ever waits."""

    def __init__(self, address: str) -> None:
        self.address, self._receiver = address, host_and_port(address, TUIO_PORT)
        self._socket: socket.socket | None = None
        self._cursors = Cursors()
        # Clients drop a frame whose number is a little behind, as a restarted count would be.
        self._frames = itertools.count(int(100 * time.monotonic()))
        self._emptied_at = -math.inf
        self.faults: list[Fault] = []

    def connect(self) -> None:
        """Does nothing while sending works."""
        if self._socket:
            return
        try:
            # IPv4 where a name has both, since that is all that most TUIO clients listen on.
            family, kind, *_, address = min(
                socket.getaddrinfo(*self._receiver, 0, socket.SOCK_DGRAM)
            )
            connection = socket.socket(family, kind | socket.SOCK_NONBLOCK)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
            connection.connect(address)
        except OSError as error:
            self._fail(error)
        else:
            self._send_by(connection, [])  # ends the sessions of an earlier run
            self._socket = None if self.faults else connection

    def show(self, scene: Scene, field: tuple[float, float]) -> None:
        self._send(self._cursors.follow(scene, field))

    def show_nobody(self) -> None:
        self._cursors.forget()
        self._send([])

    def close(self) -> None:
        self.show_nobody()
        if self._socket:
            self._socket.close()

    def _send(self, cursors: list[Cursor]) -> None:
        now = time.monotonic()
        if self._socket and (cursors or now - self._emptied_at >= _HEARTBEAT_SECONDS):
            self._emptied_at = -math.inf if cursors else now
            self._send_by(self._socket, cursors)

    def _send_by(self, connection: socket.socket, cursors: list[Cursor]) -> None:
        source = f"tagfloor@{connection.getsockname()[0]}"
        frame = 1 + next(self._frames) % _LAST_FRAME
        try:
            for packet in bundles(source, cursors, frame):
                with suppress(ConnectionRefusedError, BlockingIOError):  # nobody listens just now
                    connection.send(packet)
            self.faults = []
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> None:
        self._socket = None
        self.faults = [Fault("tuio-unsent", f"{self.address}: {error.strerror}")]


@contextmanager
def tuio_relay(
    address: str | None, field: tuple[float, float]
) -> Iterator[Callable[[Scene], None]]:
    """For a demo, which stops at a wrong address and does not wait for it to come right."""
    if address is None:
        yield lambda _: None
        return
    try:
        sender = TuioSender(address)
    except ValueError as error:
        raise UserError(f'--tuio "{address}": {error}. Give it as in 127.0.0.1:3333.') from None
    with closing(sender):
        sender.connect()
        for fault in sender.faults:
            raise UserError(f"TUIO cannot be sent to {fault.detail}. Check the address.")
        yield lambda scene: sender.show(scene, field)
