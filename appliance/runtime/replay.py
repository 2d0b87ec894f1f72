"""Recordings through the live perception code."""

from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np

from appliance.camera import Camera
from appliance.perception.background import learn_background
from appliance.perception.tracker import Tracker
from appliance.storage.recording import Recording
from appliance.tracks import Track


def tracker_for(recording: Recording) -> Tracker:
    sensors = zip(recording.site.sensors, recording.shapes, strict=True)
    cameras = [Camera.of(sensor, shape) for sensor, shape in sensors]
    backgrounds = [
        learn_background(camera, recording.samples(sensor)) for sensor, camera in enumerate(cameras)
    ]
    return Tracker(cameras, backgrounds)


class Replay:
    """A recording's tracks, at its own timestamps and as fast as it can be read."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._tracker = recording, tracker_for(recording)
        self._seconds: list[float] = []

    @property
    def frames(self) -> int:
        return len(self._seconds)

    def instants(self, on_damage: Callable[[str], None]) -> Iterator[tuple[float, list[Track]]]:
        previous = None
        for frame in self._recording.frames(on_damage):
            if previous is not None and frame.t > previous:
                yield previous, self._tracker.tracks(previous)
            started = perf_counter()
            self._tracker.update(frame)
            self._seconds.append(perf_counter() - started)
            previous = frame.t
        if previous is not None:
            yield previous, self._tracker.tracks(previous)

    def perception_ms(self) -> float:
        """The median time from one frame of every sensor, in memory, to updated tracks."""
        sensors = min(len(self._recording.shapes), self.frames)
        whole_rounds = self._seconds[: self.frames - self.frames % sensors]
        return 1000 * float(np.median(np.reshape(whole_rounds, (-1, sensors)).sum(axis=1)))
