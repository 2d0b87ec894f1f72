"""Depth frames, and the one interface by which every kind of sensor delivers them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from native.arrays import Depth

Shape = tuple[int, int]
"""Rows and columns of a depth image."""

KINECT_SHAPE: Shape = (480, 640)
KINECT_CENTRE = (314.5, 235.5)  # the depth image lies 5 and 4 pixels off the infrared one
KINECT_TICKS = 2_002_155  # per frame, of the camera's 60 MHz clock
KINECT_BLIND_SHARE = 8 / 640  # the right-hand columns never give a reading
KINECT_PERIOD = KINECT_TICKS / 60e6


class Intrinsics(NamedTuple):
    """In pixels, as far as they are known."""

    focal: float | None = None
    centre: tuple[float, float] | None = None


class Frame(NamedTuple):
    sensor: int  # position in the site's list of sensors
    t: float
    depth: Depth


class FrameSource(Protocol):
    def frames_until(self, deadline: float) -> Iterator[Frame]:
        """Frames as they arrive, up to the deadline. Each is valid until the next is taken."""
