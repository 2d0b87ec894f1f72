"""The engine in real time, with its socket and its log, until it is told to stop."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.clock import MonotonicClock
from appliance.devices.child import Child
from appliance.devices.playback import play
from appliance.devices.shared_frames import SharedFrames
from appliance.errors import UserError
from appliance.frames import FrameSource
from appliance.link import Server
from appliance.perception.tracker import Tracker
from appliance.runtime.engine import Engine
from appliance.runtime.replay import tracker_for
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
        self, tracker: Tracker, frames: FrameSource, source: Source, is_over: Callable[[], bool]
    ) -> dict[str, Any]:
        """Returns the engine's figures."""
        signals: list[int] = []
        with ExitStack() as stack:
            server = stack.enter_context(closing(Server(self.socket)))
            log = stack.enter_context(closing(GameLog(self.logs, self.site, source)))
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, lambda received, _: signals.append(received))
                stack.callback(signal.signal, number, before)
            engine = Engine(self.site, tracker, frames, MonotonicClock(), server, log, self.seed)
            engine.run(lambda played: bool(signals) or played >= self.seconds or is_over())
        return engine.figures()

    def run_recording(self, recording: Recording, loop: bool) -> dict[str, Any]:
        tracker = tracker_for(recording)
        with closing(SharedFrames(recording.shapes)) as frames:
            addresses = [mailbox.address() for mailbox in frames.mailboxes]
            with closing(Child(play, recording, addresses, loop)) as player:
                figures = self.run(
                    tracker, frames, "recording", lambda: player.exit_code is not None
                )
                if player.exit_code not in (None, 0, -signal.SIGTERM, -signal.SIGINT):
                    raise UserError(f"playing {recording.folder} failed; see the message above.")
        return figures
