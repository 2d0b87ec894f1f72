"""Depth frames, and the one interface by which every kind of sensor delivers them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from native.arrays import Depth

Shape = tuple[int, int]
"""Rows and columns of a depth image."""


class Intrinsics(NamedTuple):
    """In pixels, as far as they are known."""

    focal: float | tuple[float, float] | None = None
    centre: tuple[float, float] | None = None


class Frame(NamedTuple):
    sensor: int  # position in the site's list of sensors
    t: float
    depth: Depth


class FrameSource(Protocol):
    def frames_until(self, deadline: float) -> Iterator[Frame]:
        """Frames as they arrive, up to the deadline. Each is valid until the next is taken."""
