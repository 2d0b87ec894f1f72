"""Frames in, tracks out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from appliance.model.frames import Frame
from appliance.model.tracks import Track
from appliance.perception.detector import Detector
from appliance.site.calibration import CalibratedSite
from appliance.site.camera import Camera
from native.arrays import Depth, Records
from native.tracking.association import Pairs
from native.tracking.lifecycle import TRACK, TrackTable, report, take_heads
from native.tracking.update import state_of, update_tracks

MAX_TRACKS = 256
_CENTRE_TO_SEEN = 0.06


class Tracker:
    """Each frame updates its own part of the room at its own time; none waits for a full set."""

    def __init__(
        self,
        cameras: Sequence[Camera],
        backgrounds: Sequence[Depth | None],
        site: CalibratedSite | None = None,
    ) -> None:
        self.detector = Detector(cameras, backgrounds, site.masks if site else ())
        if site and len(cameras) == 1 and not site.has_backgrounds:
            # With no other sensor or picture to agree with, a head is placed where it is seen.
            self.detector.rig.views["lead"] = _CENTRE_TO_SEEN
        self.strides: list[int] = self.detector.rig.views["stride"].tolist()  # it reads no more
        self._table = TrackTable(np.zeros(MAX_TRACKS, TRACK), np.zeros(2, np.int64))
        self._reported = np.zeros(MAX_TRACKS, list(Track.__annotations__.items()))
        self._states = [
            state_of(self._table, self.detector.rig, *room)
            for room in zip(self.detector.backgrounds, self.detector.changes, strict=True)
        ]
        # An empty frame from long ago runs every kernel, so that none compiles during play.
        heads = self.update(Frame(0, -1e12, np.zeros(cameras[0].shape, np.uint16)))
        self._settle(0, heads, np.zeros((0, 0)))
        self.tracks(0.0)

    def update(self, frame: Frame) -> Records:
        """Returns the heads that the frame measured."""
        self.detector.check(frame)
        heads, costs = update_tracks(self._states[frame.sensor], *frame)
        if costs is not None:
            self._settle(frame.sensor, heads, costs)
        return heads

    def tracks(self, t: float) -> list[Track]:
        """Everyone who is confirmed, moved on to time t."""
        count = report(self._table, t, self._reported)
        return list(map(Track._make, self._reported[:count].tolist()))

    def _settle(self, sensor: int, heads: Records, costs: NDArray[np.float64]) -> None:
        pairs = Pairs(costs, *linear_sum_assignment(costs))
        take_heads(self._table, heads, pairs, self.detector.rig.views, sensor)
