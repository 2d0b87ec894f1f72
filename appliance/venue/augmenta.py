"""Sending the players to a receiver as the objects of Augmenta's OSC protocol, version 2."""

import math
from typing import NamedTuple

from appliance.model.scene import Circle, Scene
from appliance.site.venue import AUGMENTA_PORT
from appliance.venue.udp import UdpSender, from_top_left, osc_message

_OBJECT_TYPES = "iii" + 12 * "f"
_HEIGHT = 1.5  # for everyone, since a height can single out a child
_WALKING = 0.3  # metres a second. Below it, the direction of travel is noise


class _Object(NamedTuple):
    circle: Circle
    entered: float
    orientation: float  # degrees anticlockwise from +x


class AugmentaSender(UdpSender):
    usual_port, fault_code = AUGMENTA_PORT, "augmenta-unsent"

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._objects: dict[int, _Object] = {}  # the oldest first, as receivers expect of `oid`
        self._frame, self._t, self._field = 0, 0.0, (1.0, 1.0)

    def show(self, scene: Scene, field: tuple[float, float]) -> None:
        self._frame, self._t, self._field = (self._frame + 1) % 2**31, scene.t, field
        before, circles = self._objects, {circle.id: circle for circle in scene.circles}
        self._objects = {
            number: _moved(before.get(number), circles[number], scene.t)
            for number in (*before, *circles)
            if number in circles
        }
        # First, since receivers place objects by the scene's size.
        packets = [osc_message("/scene", "iiff", (self._frame, len(circles), *field))]
        for oid, (number, one) in enumerate(before.items()):
            if number not in circles:
                packets.append(self._message("leave", oid, one))
        for oid, (number, one) in enumerate(self._objects.items()):
            packets.append(self._message("update" if number in before else "enter", oid, one))
        for packet in packets:
            self._send(self._socket, packet)

    def show_nobody(self) -> None:
        if self._objects:
            self.show(Scene(self._t), self._field)

    def close(self) -> None:
        self.show_nobody()
        super().close()

    def _message(self, change: str, oid: int, one: _Object) -> bytes:
        x, y, vx, vy = from_top_left(one.circle, self._field)
        head = self._frame, one.circle.id, oid, self._t - one.entered
        box = x, y, *(min(2 * one.circle.radius / side, 1.0) for side in self._field), 0.0
        arguments = *head, x, y, vx, vy, one.orientation, *box, _HEIGHT
        return osc_message(f"/object/{change}", _OBJECT_TYPES, arguments)


def _moved(before: _Object | None, circle: Circle, t: float) -> _Object:
    _, entered, orientation = before or (None, t, 0.0)
    if math.hypot(circle.vx, circle.vy) >= _WALKING:
        orientation = math.degrees(math.atan2(circle.vy, circle.vx)) % 360
    return _Object(circle, entered, orientation)
