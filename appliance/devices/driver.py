"""How a Kinect is doing."""

from dataclasses import dataclass
from typing import Literal

from appliance.faults.table import Fault, device_code

SensorState = Literal["starting", "streaming", "dead"]

SensorCause = Literal[
    "absent",
    "ambiguous",
    "unreadable",
    "open_failed",
    "refused",
    "unplugged",
    "no_frames",
    "damaged",
    "frozen",
    "empty",
    "hung",
    "crashed",
]


class CaptureFailure(Exception):
    """Why a capture process had to end."""

    def __init__(self, cause: SensorCause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


@dataclass(frozen=True)
class SensorHealth:
    state: SensorState
    since: float  # when it entered this state, on the monotonic clock
    cause: SensorCause | None = None  # while it is dead
    detail: str = ""  # what was seen: serials, or the library's own words
    received: int = 0  # frames handed to the engine
    used: int = 0  # of those, the ones that it took before a newer came
    lost: int = 0  # frames of a running stream that were missing or unfit
    invalid_share: float | None = None  # of the latest frame's pixels
    restarts: int = 0

    def fault(self, name: str) -> Fault | None:
        if self.cause is None:
            return None
        return Fault(device_code("sensor", self.cause), self.detail, name, self.since)
