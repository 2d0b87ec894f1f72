"""What a camera's driver must do, and what it reports."""

from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple, Protocol

from appliance.devices.mailbox import Address
from appliance.faults.table import Fault, device_code

SensorState = Literal["starting", "streaming", "dead"]

SensorCause = Literal[
    "absent",
    "ambiguous",
    "unreadable",
    "wrong_model",
    "usb2",
    "open_failed",
    "refused",
    "unplugged",
    "no_frames",
    "damaged",
    "frozen",
    "empty",
    "hung",
    "crashed",
    "node_down",
    "node_refused",
    "node_unknown",
    "node_slow",
    "node_version",
    "relay_down",
]


class CameraId(NamedTuple):
    """A camera that is attached, or one that is wanted."""

    model: str
    serial: str | None  # None where it cannot be read, or where the only one is wanted


class CaptureFailure(Exception):
    """Why a capture process had to end."""

    def __init__(self, cause: SensorCause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


class Report(NamedTuple):
    """A capture process's sign of life, with what happened since the last."""

    sent: int = 0
    lost: int = 0
    invalid_share: float | None = None
    delay: float = 0.0  # by which the next may be late


class Driver(Protocol):
    """A driver is a module with these functions. It imports little, to restart quickly."""

    def require_library(self) -> None:
        """Raises FaultError if the makers' library is missing."""

    def attached(self) -> list[CameraId]: ...

    def capture(self, camera: CameraId, address: Address, supervisor: Connection) -> None:
        """Runs in a process of its own, and fills the mailbox until the supervisor hangs up.

        It sends Reports at least every 3 s. At the first fault it sends a CaptureFailure, and ends.
        """


@dataclass(frozen=True)
class LinkHealth:
    """How the frames of a camera on a node arrive. Rates are of the last few seconds."""

    node: str
    rate: float  # frames a second
    megabits: float  # a second
    delay_ms: float | None  # the median, from the node's driver to the box's mailbox
    clock_offset: float | None  # seconds by which the node's monotonic clock leads the box's
    clock_ms: float | None  # the most by which that can be off
    stale: int  # frames that came too late
    refused: int  # malformed or oversized messages from its node


@dataclass(frozen=True)
class SensorHealth:
    state: SensorState
    since: float  # when it entered this state, on the monotonic clock
    cause: SensorCause | None = None  # while it is dead, or its node is slow or of another version
    detail: str = ""  # what was seen: serials, or the library's own words
    received: int = 0  # frames handed to the engine
    used: int = 0  # of those, the ones that it took before a newer came
    lost: int = 0  # frames of a running stream that were missing or unfit
    invalid_share: float | None = None  # of the latest frame's pixels
    restarts: int = 0
    link: LinkHealth | None = None

    def fault(self, name: str) -> Fault | None:
        if self.cause is None:
            return None
        return Fault(device_code("sensor", self.cause), self.detail, name, self.since)
