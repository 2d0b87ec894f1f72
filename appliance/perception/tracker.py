"""Frames in, tracks out."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from appliance.calibration import CalibratedSite
from appliance.camera import Camera
from appliance.frames import Depth, Frame
from appliance.perception.detector import Detector
from appliance.tracks import Track
from native.compiling import Records
from native.pairing import pairing_costs
from native.tracking import TRACK, expect, report, take_heads

MAX_TRACKS = 256


class Tracker:
    """Each frame updates its own part of the room at its own time; none waits for a full set."""

    def __init__(
        self,
        cameras: Sequence[Camera],
        backgrounds: Sequence[Depth | None],
        site: CalibratedSite | None = None,
    ) -> None:
        masks, is_calibrated = (site.masks, site.has_backgrounds) if site else ((), False)
        self.detector = Detector(cameras, backgrounds, masks, is_calibrated)
        self._tracks = np.zeros(MAX_TRACKS, TRACK)
        self._tally = np.zeros(2, np.int64)
        # An empty frame from long ago runs every kernel, so that none compiles during play.
        self.update(Frame(0, -1e12, np.zeros(cameras[0].shape, np.uint16)))
        self.tracks(0.0)

    def update(self, frame: Frame) -> Records:
        """Returns the heads that the frame measured."""
        guides = expect(self._tracks, self._tally, frame.t)
        heads = self.detector.detect(frame, guides)
        views = self.detector.views
        costs = pairing_costs(self._tracks, guides, heads, views, frame.sensor)
        rows, columns = linear_sum_assignment(costs)
        take_heads(self._tracks, self._tally, heads, costs, rows, columns, views, frame.sensor)
        return heads

    def tracks(self, t: float) -> list[Track]:
        """Everyone who is confirmed, moved on to time t."""
        return [
            Track(int(number), x, y, vx, vy, stature, bool(measured), height)
            for number, x, y, vx, vy, stature, measured, height in report(
                self._tracks, self._tally, t
            ).tolist()
        ]
