"""The engine in real time, with its socket and its log, until it is told to stop."""

import signal
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.camera import Camera
from appliance.clock import MonotonicClock
from appliance.devices.kinects import Kinects, check_setup
from appliance.devices.playback import Playback
from appliance.devices.shared_frames import SharedFrames
from appliance.devices.yei.reader import site_headings
from appliance.errors import UserError
from appliance.frames import KINECT_SHAPE
from appliance.headings import Headings, no_headings
from appliance.link import Rig, Server
from appliance.perception.tracker import Tracker
from appliance.runtime.engine import Engine, Health
from appliance.runtime.replay import tracker_for
from appliance.runtime.signals import stop_requests
from appliance.site import Site
from appliance.storage.game_log import GameLog, Source
from appliance.storage.recording import Recording


@dataclass(frozen=True)
class Service:
    site: Site
    socket: Path
    logs: Path
    seed: int
    seconds: float

    def run(
        self,
        tracker: Tracker,
        frames: SharedFrames,
        source: Source,
        is_over: Callable[[], bool],
        headings: Headings = no_headings,
    ) -> dict[str, Any]:
        """Returns the engine's figures, as do the other ways of running."""
        with closing(self._server(frames, source)) as server:
            return self._play(server, tracker, frames, source, is_over, headings)

    def run_kinects(self) -> dict[str, Any]:
        sensors = self.site.sensors
        check_setup(sensors)
        tracker = Tracker([Camera.of(sensor) for sensor in sensors], [None] * len(sensors))
        with (
            closing(SharedFrames([KINECT_SHAPE] * len(sensors))) as frames,
            closing(self._server(frames, "kinect")) as server,  # refuses a second engine
            closing(Kinects(sensors, frames.mailboxes)) as kinects,
            site_headings(self.site.gyroscopes) as headings,
        ):
            return self._play(
                server, tracker, frames, "kinect", lambda: False, headings, kinects.health
            )

    def run_recording(self, recording: Recording, loop: bool) -> dict[str, Any]:
        tracker = tracker_for(recording)
        with closing(SharedFrames(recording.shapes)) as frames:
            addresses = [mailbox.address() for mailbox in frames.mailboxes]
            with closing(Playback(recording, addresses, loop)) as playback:
                player = playback.process

                def is_over() -> bool:
                    return player.exit_code is not None

                figures = self.run(tracker, frames, "recording", is_over, playback.headings)
                if player.exit_code not in (None, 0, -signal.SIGTERM, -signal.SIGINT):
                    raise UserError(f"playing {recording.folder} failed; see the message above.")
        return figures

    def _server(self, frames: SharedFrames, source: Source) -> Server:
        rig = Rig(self.site, [mailbox.shape for mailbox in frames.mailboxes], source)
        return Server(self.socket, rig, [mailbox.readable_memory for mailbox in frames.mailboxes])

    def _play(
        self,
        server: Server,
        tracker: Tracker,
        frames: SharedFrames,
        source: Source,
        is_over: Callable[[], bool],
        headings: Headings,
        health: Health = dict,
    ) -> dict[str, Any]:
        with closing(GameLog(self.logs, self.site, source)) as log, stop_requests() as is_stopped:
            clock = MonotonicClock()
            engine = Engine(
                self.site, tracker, frames, clock, server, log, self.seed, health, headings
            )
            engine.run(lambda played: is_stopped() or played >= self.seconds or is_over())
        return engine.figures()
