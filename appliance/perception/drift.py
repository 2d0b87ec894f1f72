"""Noticing during play that a sensor has been bumped."""

from collections.abc import Sequence

from appliance.calibration import CalibratedSite
from appliance.camera import Camera
from appliance.faults import Fault
from appliance.frames import Depth, Frame
from native.compiling import Records


class DriftWatch:
    def __init__(self) -> None:
        self.faults: list[Fault] = []

    @classmethod
    def of(
        cls, site: CalibratedSite, cameras: Sequence[Camera], backgrounds: Sequence[Depth | None]
    ) -> "DriftWatch":
        return cls()

    def see(self, frame: Frame, heads: Records) -> None:
        pass

    def review(self, t: float) -> None:
        pass
