"""How a Kinect is doing."""

from dataclasses import dataclass
from typing import Literal

State = Literal["starting", "streaming", "dead"]

Cause = Literal[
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

ADVICE: dict[Cause, str] = {
    "absent": "it is not on USB. Check its cable, its 12 V supply and its serial",
    "ambiguous": "several Kinects could be it. Give the sensor its own serial in the site file",
    "unreadable": "it may be a Kinect whose serial cannot be read. Check the udev rules, or replug",
    "open_failed": "it would not open. Stop any other program that uses it, or replug it",
    "refused": "USB refused its stream. Move it to a USB controller of its own",
    "unplugged": "it left USB. Check its cable and its 12 V supply",
    "no_frames": "it sends no frames. Replug it",
    "damaged": "its frames arrive with parts missing. Try a shorter cable or another controller",
    "frozen": "its picture does not change. Replug it",
    "empty": "its picture has no readings. Uncover it, and keep sunlight out of its view",
    "hung": "it stopped answering. Replug it",
    "crashed": "its capture process died. Replug it",
}


class Fault(Exception):
    """Why a capture process had to end."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


@dataclass(frozen=True)
class SensorHealth:
    state: State
    since: float  # when it entered this state, on the monotonic clock
    cause: Cause | None = None  # while it is dead
    detail: str = ""  # what was seen: serials, or the library's own words
    received: int = 0  # frames handed to the engine
    used: int = 0  # of those, the ones that it took before a newer came
    lost: int = 0  # frames of a running stream that were missing or unfit
    invalid_share: float | None = None  # of the latest frame's pixels
    restarts: int = 0

    def describe(self) -> str:
        if self.cause is None:
            return self.state
        seen = f" ({self.detail})" if self.detail else ""
        return f"{self.state}, {self.cause}{seen}: {ADVICE[self.cause]}."
