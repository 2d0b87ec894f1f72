"""The engine in real time, with its socket and its log, until it is told to stop."""

import logging
import os
import sys
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.hours.tracker import HoursTracker
from appliance.ipc.messages import FrameLayout
from appliance.ipc.server import Server
from appliance.model.scene import Scene
from appliance.perception.tracker import Tracker
from appliance.runtime.assessor import load_assessor_kernels
from appliance.runtime.commands import CommandHandler
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Feed, Inputs
from appliance.runtime.monitor import Monitor
from appliance.site.calibration import CalibratedSite
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, identities
from appliance.site.venue import VENUE_TABLES
from appliance.storage.game_log.writer import GameLog
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.clock import TICK_SECONDS
from appliance.system.systemd import SystemdService
from appliance.system.workers import Child
from native.compiling import NotCompiled, cached_only

_LONGEST_COMPILE_SECONDS = 1800.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EngineOptions:
    feed: Feed
    site_file: Path
    socket: Path
    logs: Path
    seed: int
    seconds: float


def run_engine(options: EngineOptions, systemd: SystemdService) -> dict[str, Any] | None:
    """Returns the figures of the last stretch of play, if there was any."""
    os.umask(0o007)  # the admin group may also erase the logs
    sys.setswitchinterval(0.0005)  # or each system call in a tick may wait 5 ms for a busy thread
    watcher = SiteWatcher(options.site_file, systemd, options.feed.load_site)
    with (
        closing(Server(options.socket)) as server,
        closing(GameLog(options.logs, None, options.feed.source)) as log,
    ):
        return _Service(options, systemd, watcher, server, log).run()


class _Service:
    def __init__(
        self,
        options: EngineOptions,
        systemd: SystemdService,
        watcher: SiteWatcher,
        server: Server,
        log: GameLog,
    ) -> None:
        self._options, self._systemd = options, systemd
        self._watcher, self._server = watcher, server
        self._log, self._commands = log, CommandHandler(options.logs)
        self._hours = HoursTracker(options.site_file)
        self._monitor = Monitor(server, watcher, self._hours, log)
        self._is_wound_down = False
        self._seed, self._seconds_left = options.seed, options.seconds
        self._figures: dict[str, Any] | None = None

    def run(self) -> dict[str, Any] | None:
        self._load_kernels()
        while not self._is_done():
            if not (site := self._watcher.poll()):
                self._wait_a_tick()
            elif self._is_open():
                self._use_devices(site)
            else:
                self._rest(site)
        return self._figures

    def _is_open(self) -> bool:
        site, server = self._watcher.site, self._server
        self._hours.poll(
            site.hours if site else None,
            time.monotonic(),
            bool(server.guide),
            server.has_frame_reader,
        )
        return self._hours.opening.is_open

    def _is_done(self) -> bool:
        return self._systemd.is_stopped() or self._seconds_left <= 0

    def _load_kernels(self) -> None:
        """In a thread, so that `status` is answered meanwhile."""
        loading = threading.Thread(target=load_kernels, name="kernels", daemon=True)
        loading.start()
        deadline = time.monotonic() + _LONGEST_COMPILE_SECONDS
        while loading.is_alive() and not self._is_done():
            if time.monotonic() < deadline:
                self._systemd.ask_for_time()
            if not self._watcher.poll():
                self._systemd.ready()
            self._tick_without_play()

    def _tick_without_play(self) -> None:
        time.sleep(TICK_SECONDS)
        if not self._is_open():
            self._server.publish("scene", Scene(time.monotonic(), phase="closed"))
        self._server.poll()
        self._monitor.after_tick()

    def _wait_a_tick(self) -> None:
        self._tick_without_play()
        self._systemd.completed()
        self._seconds_left -= TICK_SECONDS

    def _rest(self, site: CalibratedSite) -> None:
        """Until it opens, or the site changes. The log runs on, so that holidays prune it too."""
        self._server.is_closed = True
        self._log.site = site
        while not (self._is_done() or self._hours.opening.is_open):
            self._wait_a_tick()
            self._log.add(Scene(time.monotonic(), phase="closed"), [], self._seed)
            if self._watcher.poll() is not site:
                break
        self._server.is_closed = False

    def _use_devices(self, first: CalibratedSite) -> None:
        """Until closing time, or until the site names others."""
        feed = self._options.feed
        self._systemd.ask_for_time()
        with feed.opened(first) as (inputs, frames):
            shapes = [mailbox.shape for mailbox in frames.mailboxes]
            memories = [mailbox.readable_memory for mailbox in frames.mailboxes]
            site, posed, devices = first, first, _devices(first)
            self._server.share_frames(
                lambda: FrameLayout(site, shapes, feed.source, site.folder), memories
            )
            self._is_wound_down = False
            while not (self._is_done() or self._is_wound_down or _devices(site) != devices):
                if _view_of(site) != _view_of(posed):
                    self._systemd.ask_for_time()
                    inputs, posed = feed.reposed(inputs, site), site
                self._play(site, inputs)
                site = self._watcher.site or site
            self._server.stop_sharing()
            self._systemd.ask_for_time()  # a sick camera is slow to close

    def _play(self, site: CalibratedSite, inputs: Inputs) -> None:
        """Until closing time, or until the site changes in something that play depends on."""
        seconds = self._seconds_left

        def after_tick(played: float) -> bool:
            self._is_wound_down = engine.wind_down(not self._is_open())
            self._monitor.after_tick()
            self._systemd.completed()
            self._seconds_left = 0.0 if inputs.is_over() else seconds - played
            newest = self._watcher.poll() or site
            engine.projectors = newest.projectors
            is_changed = newest is not site and _play_of(newest) != _play_of(site)
            return self._is_done() or self._is_wound_down or is_changed

        self._log.site = site
        engine = Engine(site, self._seed, inputs, self._server, self._log, self._commands)
        self._monitor.follow(engine)
        engine.run(after_tick)
        self._monitor.follow(None)
        self._log.stop_game()
        self._figures, self._seed = engine.figures(), engine.seed + 1


def _devices(site: CalibratedSite) -> object:
    return identities(site.sensors), site.gyroscopes


def _view_of(site: CalibratedSite) -> object:
    return site.sensors, site.masks, site.calibration.sensors


def _play_of(site: CalibratedSite) -> object:
    return site.model_dump(exclude={"projectors", "display", *VENUE_TABLES}), _view_of(site)


def load_kernels() -> None:
    try:
        with cached_only():
            _run_kernels()
    except NotCompiled:
        logger.info("compiling the kernels, which are kept for the next start")
        with closing(Child(_run_kernels)) as child:
            child.wait(None)
            if child.exit_code == 0:
                _run_kernels()  # compiles after all, if the disk had no room for them


def _run_kernels() -> None:
    Tracker([Camera.of(REFERENCE_SITE.sensors[0])], [None])
    load_assessor_kernels()
