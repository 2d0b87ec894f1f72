"""One fault for a bumped sensor, whether its floor or its seams gave it away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from appliance.faults.table import Fault
from appliance.model.frames import Frame
from appliance.model.tracks import Track
from appliance.perception.coverage import ADULT_HEIGHT, CHILD_HEIGHT, seams_of, widely_overlapping
from appliance.perception.drift.crossings import Crossings
from appliance.perception.drift.cusum import DriftCusum
from appliance.perception.drift.tilt import TiltMonitor
from appliance.perception.tracker import Tracker
from appliance.site.calibration import CalibratedSite
from appliance.site.camera import Camera
from native.arrays import Depth, Records


@dataclass
class DriftMonitor:
    """With no arguments it watches nothing."""

    names: Sequence[str] = ()
    floors: Sequence[TiltMonitor] = ()
    crossings: Crossings = field(default_factory=lambda: Crossings((), ()))
    cusum: DriftCusum = field(default_factory=lambda: DriftCusum(()))
    tracks: Callable[[float], list[Track]] = lambda _: []
    faults: list[Fault] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        site: CalibratedSite,
        cameras: Sequence[Camera],
        backgrounds: Sequence[Depth | None],
        tracker: Tracker,
    ) -> "DriftMonitor":
        """Only calibrated seams are watched: a tape measure's poses disagree from the start."""
        is_aligned = [site.measured(sensor).is_aligned for sensor in site.sensors]
        pairs = {seam.sensors for seam in seams_of(cameras, site.field, ADULT_HEIGHT)}
        pairs |= widely_overlapping(cameras, site.field, CHILD_HEIGHT)
        seams = [(one, other) for one, other in pairs if is_aligned[one] and is_aligned[other]]
        names, floors = (
            [one.name for one in site.sensors],
            list(map(TiltMonitor, cameras, backgrounds, tracker.strides)),
        )
        return cls(names, floors, Crossings(cameras, seams), DriftCusum(cameras), tracker.tracks)

    def see(self, frame: Frame, heads: Records) -> None:
        if self.floors:
            self.floors[frame.sensor].see(frame)
            self.crossings.see(frame, heads)

    def review(self, t: float) -> None:
        """Each call fits one floor at most, which spreads the work over the ticks."""
        if not self.floors:
            return
        min(self.floors, key=lambda floor: floor.sampled_at).review()
        self.cusum.excuse({number for number, one in enumerate(self.floors) if one.is_suspect})
        for crossing in self.crossings.review(t, self.tracks(t)):
            self.cusum.weigh(crossing)
        findings = dict.fromkeys(self.cusum.culprits, "its neighbours see players elsewhere")
        findings |= {number: one.finding for number, one in enumerate(self.floors) if one.finding}
        self.faults = [
            Fault("sensor-moved", text, self.names[one]) for one, text in findings.items()
        ]
