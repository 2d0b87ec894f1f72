"""What perception knows about a person."""

import math
from typing import NamedTuple


class Track(NamedTuple):
    id: int
    x: float
    y: float
    vx: float
    vy: float
    stature: float  # standing height, which crouching does not change
    measured: bool  # False while the track coasts on its last velocity
    height: float = math.inf  # of their top just now, where that is known


class Correction(NamedTuple):
    """Two tracks had each other's ids, and have just exchanged them."""

    t: float
    player: int
    other: int
    since: float  # when the two were first confused
