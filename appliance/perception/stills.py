"""Heads in a single picture, where no track can vouch for them."""

from typing import NamedTuple

from appliance.model.frames import Frame
from appliance.perception.detector import Detector, clear_heads, tops_of
from appliance.site.camera import Camera
from native.arrays import Depth

_CROWN_TO_CENTRE = 0.05  # of the part of a head that is seen from above


class Head(NamedTuple):
    u: float
    v: float
    x: float
    y: float
    height: float


def heads_in(depth: Depth, camera: Camera, background: Depth | None) -> list[Head]:
    """Those that would start a track."""
    found = Detector([camera], [background]).detect(Frame(0, 0.0, depth))
    return [
        Head._make([*camera.project([x, y, height - _CROWN_TO_CENTRE]).tolist(), x, y, height])
        for x, y, height in tops_of(clear_heads(found)).tolist()
    ]
