"""The players as TUIO 1.1 cursors, and those as OSC bundles."""

import itertools
import math
from typing import NamedTuple

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from appliance.model.scene import Scene

_PROFILE = "/tuio/2Dcur"
_LARGEST_PACKET = 1432  # crosses an Ethernet, and most tunnels, in one piece
_BUNDLE_HEAD, _SIZE_FIELD, _SET_BYTES = 16, 4, 52


class Cursor(NamedTuple):
    """From the field's top left, as seen from above with y upward; its sides are 1."""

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
    """A crowd takes several, and each names all who are there."""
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
