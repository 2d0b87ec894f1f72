"""What the engine plays from: live cameras, a recording or a simulation."""

import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from appliance.devices.driver import SensorHealth
from appliance.devices.mailbox import SharedFrames
from appliance.devices.playback import Playback
from appliance.devices.supervisor import Cameras, check_setup
from appliance.devices.yei.reader import site_gyroscopes
from appliance.model.errors import UserError
from appliance.model.frames import FrameSource, Intrinsics
from appliance.model.headings import NO_GYROSCOPES, Gyroscopes
from appliance.perception.drift.monitor import DriftMonitor
from appliance.perception.tracker import Tracker
from appliance.replay.tracking import open_recording, tracker_for
from appliance.site.calibration import CalibratedSite
from appliance.site.camera import Camera
from appliance.storage.game_log.writer import Source
from appliance.storage.recordings.reader import Recording
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.storage.site.calibration_file import load_calibrated
from appliance.system.clock import Clock, MonotonicClock
from native.arrays import Depth


@dataclass(frozen=True)
class Inputs:
    tracker: Tracker
    frames: FrameSource
    clock: Clock = field(default_factory=MonotonicClock)
    gyroscopes: Gyroscopes = NO_GYROSCOPES
    sensors: Callable[[], dict[str, SensorHealth]] = dict  # by name, for live cameras only
    is_over: Callable[[], bool] = lambda: False
    drift: DriftMonitor = field(default_factory=DriftMonitor)
    is_demo: bool = False


class LiveFeed:
    """It plays the site that it loaded last, whose backgrounds it keeps."""

    source: Source = "camera"

    def __init__(self, socket: Path | None = None) -> None:
        self._socket = socket  # the engine's, beside which the relay has its own
        self._backgrounds: list[Depth | None] = []

    def load_site(self, path: Path) -> CalibratedSite:
        site = load_calibrated(path)
        check_setup(site.sensors)
        self._backgrounds = load_backgrounds(site, [one.sensor_model.shape for one in site.sensors])
        # Any other centre is left open, for `record` to fill in the camera's own.
        models = [one.sensor_model for one in site.sensors]
        return site.with_intrinsics(
            [Intrinsics(centre=one.centre if one.has_fixed_centre else None) for one in models]
        )

    @contextmanager
    def opened(self, site: CalibratedSite) -> Iterator[tuple[Inputs, SharedFrames]]:
        sensors, (tracker, drift) = site.sensors, self._perception(site)
        with (
            closing(SharedFrames([one.sensor_model.shape for one in sensors])) as frames,
            closing(Cameras(sensors, frames.mailboxes, self._socket)) as cameras,
            site_gyroscopes(site.gyroscopes) as gyroscopes,
        ):
            yield (
                Inputs(tracker, frames, gyroscopes=gyroscopes, sensors=cameras.health, drift=drift),
                frames,
            )

    def reposed(self, inputs: Inputs, site: CalibratedSite) -> Inputs:
        """For new poses, backgrounds or masks. The cameras stream on."""
        tracker, drift = self._perception(site)
        return replace(inputs, tracker=tracker, drift=drift)

    def _perception(self, site: CalibratedSite) -> tuple[Tracker, DriftMonitor]:
        cameras = list(map(Camera.of, site.sensors))
        tracker = Tracker(cameras, self._backgrounds, site)
        return tracker, DriftMonitor.of(site, cameras, self._backgrounds, tracker)


@dataclass(frozen=True)
class RecordedFeed:
    folder: Path
    loop: bool
    has_own_site: bool  # which for a bare dump is a guess
    source: Source = "recording"

    def load_site(self, path: Path) -> CalibratedSite:
        return open_recording(self.folder, None if self.has_own_site else path).site

    @contextmanager
    def opened(self, site: CalibratedSite) -> Iterator[tuple[Inputs, SharedFrames]]:
        recording = Recording(self.folder, site)
        with closing(SharedFrames(recording.shapes)) as frames:
            tracker = tracker_for(recording)
            addresses = [mailbox.address() for mailbox in frames.mailboxes]
            with closing(Playback(recording, addresses, self.loop)) as playback:
                player = playback.process

                def is_over() -> bool:
                    return player.exit_code is not None

                gyroscopes = Gyroscopes(playback.headings)
                yield Inputs(tracker, frames, gyroscopes=gyroscopes, is_over=is_over), frames
                if player.exit_code not in (None, 0, -signal.SIGTERM, -signal.SIGINT):
                    raise UserError(f"playing {self.folder} failed; see the message above.")

    def reposed(self, inputs: Inputs, site: CalibratedSite) -> Inputs:
        return replace(inputs, tracker=tracker_for(Recording(self.folder, site)))


Feed = LiveFeed | RecordedFeed
