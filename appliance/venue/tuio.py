"""Sending the players to a client as TUIO 1.1 cursors."""

import itertools
import math
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from appliance.faults.table import Fault
from appliance.model.errors import UserError
from appliance.model.scene import Scene
from appliance.site.venue import TUIO_PORT, host_and_port

_PROFILE = "/tuio/2Dcur"
_LARGEST_PACKET = 1432  # crosses an Ethernet, and most tunnels, in one piece
_BUNDLE_HEAD, _SIZE_FIELD, _SET_BYTES = 16, 4, 52

_HEARTBEAT_SECONDS = 1.0
_LAST_FRAME = 2**31 - 1  # OSC's largest number. Then comes 1, since clients take 0 for none


class Cursor(NamedTuple):
    """A player as TUIO has them: from the field's top left, with both its sides as 1."""

    session: int
    x: float
    y: float
    vx: float
    vy: float
    acceleration: float  # of its speed


class Cursors:
    """Session ids are never given twice, though a restarted engine numbers players afresh."""

    def __init__(self) -> None:
        self._sessions = itertools.count(1)
        self._by_player: dict[int, Cursor] = {}
        self._t = -math.inf

    def follow(self, scene: Scene, field: tuple[float, float]) -> list[Cursor]:
        (width, depth), known, elapsed = field, self._by_player, scene.t - self._t
        self._by_player, self._t = {}, scene.t
        for circle in scene.circles:
            x, y = (min(max(share, 0.0), 1.0) for share in (circle.x / width, 1 - circle.y / depth))
            vx, vy = circle.vx / width, -circle.vy / depth
            before, acceleration = known.get(circle.id), 0.0
            if before and elapsed > 0:
                acceleration = (math.hypot(vx, vy) - math.hypot(before.vx, before.vy)) / elapsed
            session = before.session if before else next(self._sessions)
            self._by_player[circle.id] = Cursor(session, x, y, vx, vy, acceleration)
        return list(self._by_player.values())

    def forget(self) -> None:
        self._by_player = {}


def bundles(source: str, cursors: list[Cursor], frame: int) -> list[bytes]:
    """One frame's packets. A crowd takes several, and each names all who are there."""
    head = [_message("source", source), _message("alive", *(one.session for one in cursors))]
    tail = _message("fseq", frame)
    taken = _BUNDLE_HEAD + sum(_SIZE_FIELD + message.size for message in (*head, tail))
    each = max((_LARGEST_PACKET - taken) // (_SIZE_FIELD + _SET_BYTES), 1)
    packets = []
    for first in range(0, len(cursors) or 1, each):
        bundle = OscBundleBuilder(IMMEDIATELY)
        sets = [_message("set", *cursor) for cursor in cursors[first : first + each]]
        for message in (*head, *sets, tail):
            bundle.add_content(message)
        packets.append(bundle.build().dgram)
    return packets


def _message(*arguments: str | float) -> OscMessage:
    return build_msg(_PROFILE, list(arguments))


class TuioSender:
    """Sends cursors to one address over UDP. Only `connect` ever waits."""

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
            found = socket.getaddrinfo(*self._receiver, 0, socket.SOCK_DGRAM)
            family, kind, *_, address = min(found)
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
    """Yields a function that sends a demo's scenes. A wrong address stops the demo."""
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
