"""Recording from a running engine's sensors, or from the cameras when no engine has them."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.devices.mailbox import PassiveReader
from appliance.devices.readers import new_frames, own_readers, readers_of
from appliance.devices.supervisor import attached_cameras, check_setup, wait_for_serials
from appliance.devices.yei.reader import site_gyroscopes
from appliance.ipc.frame_subscription import FrameSubscription
from appliance.model.errors import UserError
from appliance.model.frames import Frame
from appliance.model.headings import Headings
from appliance.replay.guessed_site import guessed_site, unposed_sensors
from appliance.site.calibration import CalibratedSite, Calibration, calibrated
from appliance.site.schema import Site, identities
from appliance.storage.recordings.writer import RecordingWriter
from appliance.storage.site.calibration_file import NAME, read_calibration
from appliance.storage.site.restore import copy_calibration
from appliance.system.systemd import stop_requests
from native.arrays import Depth

_WARM_UP_SECONDS = 8.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recorder:
    """Makes a recording from the engine or from the cameras, and returns its figures."""

    folder: Path
    seconds: float | None
    on_progress: Callable[[float], None]

    def from_engine(
        self, subscription: FrameSubscription, site: CalibratedSite | None
    ) -> dict[str, Any]:
        rig = subscription.rig
        if site and identities(site.sensors) != identities(rig.site.sensors):
            raise UserError(
                "the engine is running with other sensors than that site file's. "
                "Leave out --site to record the engine's, or stop the engine."
            )
        known = read_calibration(rig.calibration / NAME) if rig.calibration else Calibration()
        recorded = site or CalibratedSite(
            **dict(rig.site), calibration=known, folder=rig.calibration, planned=rig.site
        )
        writer = RecordingWriter(self.folder, recorded, rig.source, self.seconds)
        readers = readers_of(subscription)
        return self._record(writer, recorded, readers, subscription.headings, subscription.is_over)

    def from_cameras(self, given: CalibratedSite | None, socket: Path) -> dict[str, Any]:
        """Opens the site's cameras, or without a site all that are attached."""
        site = given or calibrated(_site_of_attached(), Calibration())
        check_setup(site.sensors)
        writer = RecordingWriter(self.folder, site, "camera", self.seconds, not given)
        with (
            own_readers(site.sensors, socket) as readers,
            site_gyroscopes(site.gyroscopes) as gyroscopes,
        ):
            return self._record(writer, site, readers, gyroscopes.headings)

    def _record(
        self,
        writer: RecordingWriter,
        site: CalibratedSite,
        readers: Sequence[PassiveReader],
        headings: Headings,
        is_over: Callable[[], bool] = lambda: False,
    ) -> dict[str, Any]:
        pictures: dict[int, Depth] = {}
        elapsed, limit = 0.0, self.seconds or math.inf
        with stop_requests() as is_told_to_stop:
            try:
                for start, now, frames in _timed(readers, is_over, is_told_to_stop):
                    if not elapsed:  # so that a recording that is killed has them too
                        writer.write_site(site.with_intrinsics([r.intrinsics for r in readers]))
                    elapsed = now - start
                    for sensor, t, depth in frames:
                        if t - start < limit:
                            writer.add(sensor, t - start, depth)
                            pictures[sensor] = depth
                    samples = (one._replace(t=one.t - start) for one in headings(now))
                    writer.add_headings([one for one in samples if 0 <= one.t < limit])
                    self.on_progress(elapsed)
                    if elapsed >= limit or writer.is_full:
                        break
            finally:
                site = site.with_intrinsics([reader.intrinsics for reader in readers])
                writer.finish(_as_recorded(site, pictures, writer.is_guess))
        if not pictures:
            raise UserError(
                "no sensor gave a frame, so nothing was recorded. Check the cameras' cables and "
                "any supplies; `tagfloor faults` explains each fault."
            )
        if site.folder:
            copy_calibration(site.folder, self.folder)
        if writer.is_full and elapsed < limit:
            raise UserError(
                f"the disk is nearly full, so recording stopped. The first {elapsed:.1f} s are in "
                f"{self.folder}. Make room before recording more."
            )
        seconds = min(elapsed, limit)
        return _figures(site, writer.frames, _lost(writer, site, readers, seconds), seconds)


def _timed(
    readers: Sequence[PassiveReader],
    is_over: Callable[[], bool],
    is_told_to_stop: Callable[[], bool],
) -> Iterator[tuple[float, float, list[Frame]]]:
    """The start, the time and new frames, from when all sensors deliver or have had time to."""
    heard: set[int] = set()
    start, deadline = None, time.monotonic() + _WARM_UP_SECONDS
    while not is_told_to_stop():
        now = time.monotonic()  # every frame from before now is in the next batch
        if is_over():
            logger.warning("the engine stopped, so the recording ends here")
            return
        frames = new_frames(enumerate(readers))
        heard.update(frame.sensor for frame in frames)
        if start is None and frames and (len(heard) == len(readers) or now > deadline):
            start = min(frame.t for frame in frames)
        if start is not None:
            yield start, now, frames
        elif now > deadline + 1:
            return


def _site_of_attached() -> Site:
    cameras = wait_for_serials(attached_cameras)
    if not cameras:
        raise UserError(
            "there is no camera on USB. Check its cable and any 12 V supply; `tagfloor doctor` "
            "checks the drivers."
        )
    if len(cameras) > 1 and (blank := sum(not one.serial for one in cameras)):
        raise UserError(
            f"the serials of {blank} of the {len(cameras)} cameras cannot be read. "
            "Check the udev rules, or replug them."
        )
    return guessed_site(unposed_sensors(cameras), [None] * len(cameras))


def _as_recorded(site: Site, pictures: dict[int, Depth], is_guess: bool) -> Site | None:
    """The site less the sensors that gave nothing, which would make a recording unreadable."""
    if not pictures:
        return None
    sensors = tuple(site.sensors[sensor] for sensor in sorted(pictures))
    if is_guess:
        return guessed_site(sensors, [pictures[sensor] for sensor in sorted(pictures)])
    return site.model_copy(update={"sensors": sensors})


def _lost(
    writer: RecordingWriter, site: Site, readers: Sequence[PassiveReader], seconds: float
) -> list[int]:
    if writer.source == "camera":  # its steady rate takes in every way of losing a frame
        periods = (
            reader.period or sensor.sensor_model.period
            for reader, sensor in zip(readers, site.sensors, strict=True)
        )
        made = (int(seconds / period) for period in periods)
        return [max(each - count, 0) for each, count in zip(made, writer.frames, strict=True)]
    return [one.missed + dropped for one, dropped in zip(readers, writer.dropped, strict=True)]


def _figures(site: Site, counts: list[int], lost: list[int], seconds: float) -> dict[str, Any]:
    sensors = {}
    for sensor, count, missing in zip(site.sensors, counts, lost, strict=True):
        sensors[sensor.name] = {"frames": count, "lost": missing}
        if not count:
            logger.warning("sensor %s gave no frames, and is left out", sensor.name)
    totals = {"frames": sum(counts), "lost": sum(lost)}
    return {"seconds": round(seconds, 3), **totals, "sensors": sensors}
