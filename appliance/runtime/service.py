"""The engine in real time, with its socket and its log, until it is told to stop."""

import logging
import math
import os
import sys
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from appliance.devices.mailbox import SharedFrames
from appliance.hours.tracker import HoursTracker
from appliance.ipc.messages import FrameLayout, VenueCue
from appliance.ipc.server import Server
from appliance.ipc.status import Status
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
_CUE_SECONDS = 0.25

logger = logging.getLogger(__name__)


class State(Enum):
    LOADING = auto()  # the kernels
    NO_SITE = auto()  # no good site file has been read yet
    CLOSED = auto()
    PLAYING = auto()
    WINDING_DOWN = auto()  # it is past closing time, and the last game is ending


@dataclass(frozen=True)
class EngineOptions:
    feed: Feed
    site_file: Path
    socket: Path
    logs: Path
    seed: int
    seconds: float


def run_engine(options: EngineOptions, systemd: SystemdService) -> Status | None:
    """Returns the figures of the last stretch of play, if there was any."""
    os.umask(0o007)  # the admin group may also erase the logs
    sys.setswitchinterval(0.0005)  # or each system call in a tick may wait 5 ms for a busy thread
    watcher = SiteWatcher(options.site_file, systemd, options.feed.load_site)
    with (
        closing(Server(options.socket)) as server,
        closing(GameLog(options.logs, None, options.feed.source)) as log,
    ):
        return _Service(options, systemd, watcher, server, log).run()


class _Play(NamedTuple):
    site: CalibratedSite
    engine: Engine
    seconds: float  # that were left to run when it began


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
        self._log, self._hours = log, HoursTracker(options.site_file)
        self._commands = CommandHandler(options.logs, self._hours)
        self._monitor = Monitor(server, watcher, self._hours, log)
        self._monitor.without_play = self._commands.status
        self._seed, self._seconds_left = options.seed, options.seconds
        self._figures: Status | None = None
        self._cued_at = -math.inf
        self._loading = threading.Thread(target=load_kernels, name="kernels", daemon=True)
        self._load_by = time.monotonic() + _LONGEST_COMPILE_SECONDS
        self._devices = ExitStack()
        self._play: _Play | None = None
        self._frames = SharedFrames([])

    def run(self) -> Status | None:
        self._loading.start()  # in a thread, so that `status` is answered meanwhile
        with self._devices:
            while not self._systemd.is_stopped() and self._seconds_left > 0:
                site, before = self._watcher.poll(), self._log.site
                if site and site is not before:
                    self._commands.use(site)
                    self._log.site = self._server.site = site
                    self._server.handle = self._commands.handle
                state = self._state(site)
                self._server.is_closed = state is State.CLOSED
                if site and state in (State.PLAYING, State.WINDING_DOWN):
                    self._tick_with_play(site, state)
                else:
                    self._stop_devices()
                    self._tick_without_play(site, state)
                self._tell_clients(site)
            self._stop_devices()
        self._commands.finish()
        return self._figures

    def _state(self, site: CalibratedSite | None) -> State:
        server, hours = self._server, site.hours if site else None
        self._hours.poll(hours, time.monotonic(), bool(server.guide), server.has_frame_reader)
        if self._loading.is_alive():
            return State.LOADING
        if not site:
            return State.NO_SITE
        if self._hours.opening.is_open:
            return State.PLAYING
        is_ending = self._play and not self._play.engine.is_closed
        return State.WINDING_DOWN if is_ending else State.CLOSED

    def _tick_without_play(self, site: CalibratedSite | None, state: State) -> None:
        time.sleep(TICK_SECONDS)
        now = time.monotonic()
        if not self._hours.opening.is_open:
            self._server.publish(
                "scene", Scene(now, phase="closed", choices=self._commands.choices)
            )
        self._server.poll()
        self._server.announce([])
        if site:
            self._commands.poll()
        if state is State.LOADING:
            if now < self._load_by:
                self._systemd.ask_for_time()
            if not site:
                self._systemd.ready()
            return
        if state is State.CLOSED:  # so that old games are erased in the holidays too
            self._log.add(Scene(now, phase="closed"), [], self._seed)
        self._systemd.completed()
        self._seconds_left -= TICK_SECONDS

    def _tick_with_play(self, site: CalibratedSite, state: State) -> None:
        play = self._play = self._play_for(site)
        play.engine.is_closing = state is State.WINDING_DOWN
        self._frames.thin(play.engine.inputs.tracker.strides, self._server.has_frame_reader)
        played = play.engine.tick()
        self._server.announce(play.engine.events)
        self._systemd.completed()
        self._seconds_left = 0.0 if play.engine.inputs.is_over() else play.seconds - played

    def _play_for(self, site: CalibratedSite) -> _Play:
        """A changed site disturbs only what depends on the change."""
        play, feed = self._play, self._options.feed
        if play and (play.site is site or _play_of(play.site) == _play_of(site)):
            play.engine.projectors = site.projectors
            return play._replace(site=site)
        self._systemd.ask_for_time()
        if play and _devices(play.site) == _devices(site):
            self._stop_game()
            inputs = play.engine.inputs
            if _view_of(play.site) != _view_of(site):
                inputs = feed.reposed(inputs, site)
        else:
            self._stop_devices()
            inputs = self._open_devices(site)
        engine = Engine(site, self._seed, inputs, self._server, self._log, self._commands)
        self._monitor.follow(engine)
        return _Play(site, engine, self._seconds_left)

    def _open_devices(self, site: CalibratedSite) -> Inputs:
        inputs, frames = self._devices.enter_context(self._options.feed.opened(site))
        self._frames = frames

        def layout() -> FrameLayout:
            newest, shapes = self._watcher.site or site, [one.shape for one in frames.mailboxes]
            return FrameLayout(newest, shapes, self._log.source, newest.folder)

        self._server.share_frames(layout, [one.readable_memory for one in frames.mailboxes])
        return inputs

    def _stop_game(self) -> None:
        assert self._play
        engine, self._play = self._play.engine, None
        self._monitor.follow(None)
        self._server.announce(self._log.stop_game())
        self._commands.finish()
        self._commands.follow(None)
        self._figures, self._seed = engine.figures(), engine.seed + 1

    def _stop_devices(self) -> None:
        if self._play:
            self._stop_game()
            self._server.stop_sharing()
            self._systemd.ask_for_time()  # a sick camera is slow to close
            self._devices.close()

    def _tell_clients(self, site: CalibratedSite | None) -> None:
        self._monitor.after_tick()
        if guide := self._server.guide:
            self._server.publish("guide", guide)
        if site and (now := time.monotonic()) - self._cued_at >= _CUE_SECONDS:
            self._cued_at, wants_light = now, bool(self._play) or self._hours.wants_light
            self._server.publish("cue", VenueCue(site.field.size, wants_light))


def _devices(site: CalibratedSite) -> object:
    return identities(site.sensors), site.gyroscopes


def _view_of(site: CalibratedSite) -> object:
    return site.sensors, site.masks, site.calibration.sensors


def _play_of(site: CalibratedSite) -> object:
    return site.model_dump(exclude={"projectors", "display", "lessons", *VENUE_TABLES}), _view_of(
        site
    )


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
