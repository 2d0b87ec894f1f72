"""What the worn gyroscopes report, and the one interface by which it is delivered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

MOST_SENSORS = 15  # on one dongle, numbered from 0

SILENT_SECONDS = 2.0
"""A sensor that gives no heading for this long may have restarted, with a new offset."""


class HeadingSample(NamedTuple):
    sensor: int
    t: float
    heading: float  # radians, counter-clockwise from above, from a zero of the sensor's own


@dataclass(frozen=True)
class GyroHealth:
    sensor: int
    serial: str
    heard: bool
    battery: int | None  # percent, when last heard
    rate: float  # readings a second, lately
    loss: float  # the share of the readings asked for that did not come, lately


DongleState = Literal["starting", "streaming", "polling", "down"]
DongleCause = Literal[
    "unplugged", "several", "not_a_dongle", "in_use", "no_permission", "no_answer"
]


@dataclass(frozen=True)
class DongleHealth:
    state: DongleState
    cause: DongleCause | None = None  # why it is down
    sensors: tuple[GyroHealth, ...] = ()
    since: float | None = None  # when it went down, on the monotonic clock


Headings = Callable[[float], list[HeadingSample]]
"""Given the time now, what has arrived since the last call, oldest first. It never waits."""


class Gyroscopes(NamedTuple):
    headings: Headings
    health: Callable[[], DongleHealth | None] = lambda: None  # None without a live dongle


NO_GYROSCOPES = Gyroscopes(lambda _: [])
