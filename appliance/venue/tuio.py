"""Sending the players to a client as TUIO 1.1 cursors."""

import itertools
import math
import socket
import time
from typing import NamedTuple

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from appliance.model.scene import Scene
from appliance.site.venue import TUIO_PORT
from appliance.venue.udp import UdpSender, from_top_left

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
        known, elapsed = self._by_player, scene.t - self._t
        self._by_player, self._t = {}, scene.t
        for circle in scene.circles:
            x, y, vx, vy = from_top_left(circle, field)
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


class TuioSender(UdpSender):
    usual_port, fault_code = TUIO_PORT, "tuio-unsent"

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._cursors = Cursors()
        # Clients drop a frame whose number is a little behind, as a restarted count would be.
        self._frames = itertools.count(int(100 * time.monotonic()))
        self._emptied_at = -math.inf

    def show(self, scene: Scene, field: tuple[float, float]) -> None:
        self._show(self._cursors.follow(scene, field))

    def show_nobody(self) -> None:
        self._cursors.forget()
        self._show([])

    def close(self) -> None:
        self.show_nobody()
        super().close()

    def _greet(self, connection: socket.socket) -> None:
        self._send_frame(connection, [])  # ends the sessions of an earlier run

    def _show(self, cursors: list[Cursor]) -> None:
        now, connection = time.monotonic(), self._socket
        if connection and (cursors or now - self._emptied_at >= _HEARTBEAT_SECONDS):
            self._emptied_at = -math.inf if cursors else now
            self._send_frame(connection, cursors)

    def _send_frame(self, connection: socket.socket, cursors: list[Cursor]) -> None:
        source = f"tagfloor@{connection.getsockname()[0]}"
        for packet in bundles(source, cursors, 1 + next(self._frames) % _LAST_FRAME):
            self._send(connection, packet)
