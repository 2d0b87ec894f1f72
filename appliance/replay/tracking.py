"""Recordings through the live perception code."""

import logging
import math
from array import array
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np

from appliance.devices.driver import CameraId
from appliance.model.errors import UserError
from appliance.model.frames import Frame
from appliance.model.sensors import KINECT_V1
from appliance.model.tracks import Track
from appliance.perception.background import learn_background
from appliance.perception.floor import require_millimetres
from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.perception.tracker import Tracker
from appliance.replay.guessed_site import guessed_site, unposed_sensors
from appliance.site.calibration import CalibratedSite, Calibration, calibrated
from appliance.site.camera import Camera
from appliance.storage.images.fakenect import is_dump
from appliance.storage.recordings.gyro_file import RecordedHeadings, read_samples
from appliance.storage.recordings.reader import SITE, Recording
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.storage.site.calibration_file import load_calibrated
from appliance.system.clock import TICK_SECONDS
from native.arrays import Depth

_BATCH_PIXELS = 16 * 640 * 480
_SLOWEST_PERIOD = 0.41  # seconds. At 2.5 frames a second tracks still start, and at 2 none does

logger = logging.getLogger(__name__)


def open_recording(folder: Path, site_file: Path | None) -> Recording:
    """A recording or a bare dump, of which at least one frame can be read."""
    site = load_calibrated(site_file) if site_file else None
    is_guess = not site and is_dump(folder) and not (folder / SITE).exists()
    recording = Recording(folder, _bare_site(None) if is_guess else site)
    if recording.period > _SLOWEST_PERIOD:
        raise UserError(
            f"the frames of {folder} are {recording.period:g} s apart, so nobody can be followed. "
            "Name them in seconds, as in 0.033.png, and record 5 a second or more."
        )
    for _ in read_samples(folder):  # a bad row is met now, and not after minutes of work
        pass
    damage: list[str] = []
    first = next(recording.frames(damage.append), None)
    if first is None:
        raise UserError(f"no frame of {folder} could be read. The first: {damage[0]}")
    for number, sensor in enumerate(() if is_dump(folder) else recording.site.sensors):
        for depth in islice(recording.samples(number), 1):
            require_millimetres(Camera.of(sensor, depth.shape[:2]), depth, folder / sensor.name)
    if is_guess:
        recording.site = _bare_site(first.depth)
        height = recording.site.sensors[0].position[2]
        logger.warning("Guessing that the sensor is %.2f m up. Give its pose with --site.", height)
    return recording


def _bare_site(picture: Depth | None) -> CalibratedSite:
    (sensor,) = unposed_sensors([CameraId(KINECT_V1.name, None)])
    kinect = sensor.model_copy(update={"centre": sensor.sensor_model.centre})
    return calibrated(guessed_site([kinect], [picture]), Calibration())


def tracker_for(recording: Recording) -> Tracker:
    """A background that is not stored is worked out from the recording."""
    site = recording.site
    cameras = list(map(Camera.of, site.sensors, recording.shapes))
    backgrounds = [
        learn_background(cameras[sensor], recording.samples(sensor)) if stored is None else stored
        for sensor, stored in enumerate(load_backgrounds(site, recording.shapes))
    ]
    return Tracker(cameras, backgrounds, site)


def _in_batches(frames: Iterator[Frame], size: int) -> Iterator[Frame]:
    """Taking turns with the threads that unpack at every frame slows both."""
    while batch := list(islice(frames, size)):
        yield from batch


class Replay:
    """A recording's tracks, at its own timestamps and as fast as it can be read."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._tracker = recording, tracker_for(recording)
        self._seconds = array("d")
        self._headings, self._corrector = RecordedHeadings(recording.folder), IdentityCorrector()
        self._tick_due = recording.start

    @property
    def frames(self) -> int:
        return len(self._seconds)

    def instants(self, on_damage: Callable[[str], None]) -> Iterator[tuple[float, list[Track]]]:
        previous, pixels = None, max(map(math.prod, self._recording.shapes))
        for frame in _in_batches(self._recording.frames(on_damage), 1 + _BATCH_PIXELS // pixels):
            if previous is not None and frame.t > previous:
                yield previous, self._tracks(previous)
            started = perf_counter()
            self._tracker.update(frame)
            self._seconds.append(perf_counter() - started)
            previous = frame.t
        if previous is not None:
            yield previous, self._tracks(previous)

    def _tracks(self, t: float) -> list[Track]:
        """Gyroscopes are heard at the engine's tick rate, as in play."""
        tracks = self._tracker.tracks(t)
        if t < self._tick_due:
            return self._corrector.relabel(tracks)
        self._tick_due = max(self._tick_due + TICK_SECONDS, t)
        return self._corrector.update(t, tracks, self._headings.until(t))[0]

    def perception_ms(self) -> float:
        """The median time from one frame of every sensor, in memory, to updated tracks."""
        sensors = min(len(self._recording.shapes), self.frames)
        whole_rounds = self._seconds[: self.frames - self.frames % sensors]
        return 1000 * float(np.median(np.reshape(whole_rounds, (-1, sensors)).sum(axis=1)))
