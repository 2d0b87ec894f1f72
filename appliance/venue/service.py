"""The one process with a network: projector power, show control and metrics."""

import asyncio
import logging
import math
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from appliance.faults.log import FaultLog
from appliance.faults.table import Fault
from appliance.ipc.messages import Topic, VenueCue, VenueHealth, venue_socket
from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.site.calibration import CalibratedSite, Calibration, calibrated
from appliance.site.schema import Site
from appliance.site.venue import EQUIPMENT_TABLES
from appliance.storage.site.site_file import load_site
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.systemd import SystemdService
from appliance.system.workers import PeriodicWorker
from appliance.venue.augmenta import AugmentaSender
from appliance.venue.metrics import MetricsFile
from appliance.venue.osc import EventRelay, OscSender
from appliance.venue.projector import ProjectorLink
from appliance.venue.tuio import TuioSender
from appliance.venue.udp import UdpSender

_REVIEW_SECONDS = 0.25
_SCENE_SECONDS = 0.5  # as long as the floor goes on showing a scene
_CUE_SECONDS = 10.0
_METRICS_SECONDS, _RECONNECT_SECONDS = 10.0, 2.0

logger = logging.getLogger(__name__)


def run_venue(site_file: Path, socket: Path, systemd: SystemdService) -> None:
    watcher = SiteWatcher(site_file, systemd, _without_calibration)
    relay = EventRelay()
    while not systemd.is_stopped():
        site = watcher.site
        with closing(Venue(site, venue_socket(socket), relay)) as venue:
            while not systemd.is_stopped() and _tables(watcher.poll()) == _tables(site):
                venue.step([] if site else [Fault("venue-down", watcher.faults[0].detail)])
                systemd.completed()
        if site and site.metrics and watcher.site and watcher.site.metrics != site.metrics:
            with suppress(OSError):
                site.metrics.file.unlink()  # left behind, it would raise an alarm for ever


def _without_calibration(site_file: Path) -> CalibratedSite:
    """The calibration is kept with pictures of the room, out of this process's reach."""
    return calibrated(load_site(site_file), Calibration())


def _tables(site: Site | None) -> object:
    return site and [getattr(site, key) for key in ("name", *EQUIPMENT_TABLES)]


class Venue:
    """The equipment of one site file."""

    def __init__(self, site: Site | None, socket: Path, relay: EventRelay) -> None:
        self._socket, self._relay, self._fault_log = socket, relay, FaultLog()
        self._cue: VenueCue | None = None
        self._cued_at = self._shown_at = self._reviewed_at = -math.inf
        self._projectors = [ProjectorLink(one) for one in site.pjlink] if site else []
        self._tuio = TuioSender(site.tuio.address) if site and site.tuio else None
        self._augmenta = AugmentaSender(site.augmenta.address) if site and site.augmenta else None
        self._osc = OscSender(site.osc.address) if site and site.osc else None
        self._metrics = MetricsFile(site.metrics.file, site.name) if site and site.metrics else None
        self._followers = [one for one in (self._tuio, self._augmenta) if one]
        self._senders = [one for one in (self._tuio, self._augmenta, self._osc) if one]
        wanted: dict[Topic, object] = {"cue": True, "scene": self._followers, "events": self._osc}
        self._engine = Subscriber(socket, filter(wanted.get, wanted))
        self._workers = [PeriodicWorker(partial(self._poll, one)) for one in self._projectors]
        self._workers += [PeriodicWorker(partial(self._connect, one)) for one in self._senders]
        if self._metrics:
            self._workers.append(PeriodicWorker(partial(self._write, self._metrics)))

    def step(self, faults: list[Fault]) -> None:
        self._engine.wait(_REVIEW_SECONDS)
        messages, now = self._engine.newest(), time.monotonic()
        self._take_cue(messages.get("cue"), now)
        self._show(messages.get("scene"), now)
        if self._osc:
            self._pass_on(self._osc, messages.get("events", []))
        if now - self._reviewed_at >= _REVIEW_SECONDS:
            self._reviewed_at = now
            self._review(faults, now)

    def close(self) -> None:
        for part in (*self._workers, *self._senders, self._engine):
            part.close()

    def _take_cue(self, cue: VenueCue | None, now: float) -> None:
        """Without the engine's word, projectors are left as they are."""
        if cue:
            self._cued_at = now
        if cue != self._cue and (cue or now - self._cued_at > _CUE_SECONDS):
            self._cue = cue
            for worker in self._workers:
                worker.hurry()

    def _show(self, scene: Scene | None, now: float) -> None:
        for follower in self._followers:
            if scene and self._cue:
                self._shown_at = now
                follower.show(scene, self._cue.field)
            if not self._engine.is_connected or now - self._shown_at > _SCENE_SECONDS:
                follower.show_nobody()

    def _pass_on(self, osc: OscSender, events: list[tuple[int, Event]]) -> None:
        """The engine's newest message holds the oldest events that are not acknowledged."""
        if events:
            self._relay.send(osc, events)
            self._engine.acknowledge(self._relay.sent)
        if not self._engine.is_connected:
            self._relay.end_game(osc)

    def _review(self, faults: list[Fault], now: float) -> None:
        if any(worker.has_crashed for worker in self._workers):
            raise RuntimeError("a thread has died")  # and systemd starts the process afresh
        parts = [*self._projectors, *self._senders, self._metrics]
        faults = faults + [fault for part in parts if part for fault in part.faults]
        health = VenueHealth(
            now,
            [projector.health for projector in self._projectors],
            self._tuio.address if self._tuio else None,
            str(self._metrics.path) if self._metrics else None,
            self._fault_log.update(faults, now),
            self._augmenta.address if self._augmenta else None,
            self._osc.address if self._osc else None,
        )
        self._engine.report_venue(health)

    def _poll(self, projector: ProjectorLink) -> float:
        before, cue = projector.health.power, self._cue
        pause = asyncio.run(projector.poll(cue.wants_light if cue else None, time.monotonic()))
        if projector.health.power not in (before, None):
            logger.info("projector %s is %s", projector.health.name, projector.health.power)
        return pause

    def _connect(self, sender: UdpSender) -> float:
        sender.connect()
        return _RECONNECT_SECONDS

    def _write(self, metrics: MetricsFile) -> float:
        metrics.write(read_status(self._socket))
        return _METRICS_SECONDS
