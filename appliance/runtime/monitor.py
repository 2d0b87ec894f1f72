"""The engine's health, gathered for the journal, the floor and `status`."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from typing import cast

from appliance.faults.log import FaultLog
from appliance.faults.table import Fault, Shown, device_code, worst_first
from appliance.hours.tracker import HoursTracker
from appliance.ipc.messages import DisplayHealth, PanelHealth, VenueHealth
from appliance.ipc.packets import PROTOCOL
from appliance.ipc.server import Server
from appliance.ipc.status import DiskStatus, DisplayStatus, Status, VenueStatus, new_status
from appliance.runtime.engine import Engine
from appliance.runtime.scheduler import TickLoad
from appliance.site.checks import calibration_faults
from appliance.site.name import site_name
from appliance.site.schema import stored_source
from appliance.site.venue import EQUIPMENT_TABLES
from appliance.storage.game_log.writer import GameLog
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.clock import trusted_date

_VERSION = version("tagfloor")
_REVIEW_SECONDS = 0.25
_DISPLAY_SILENCE_SECONDS = 3.0
_DISPLAY_START_SECONDS = 15.0
_VENUE_SILENCE_SECONDS = 5.0
_PANEL_SILENCE_SECONDS = 10.0


class Monitor:
    def __init__(
        self,
        server: Server,
        watcher: SiteWatcher,
        opening_hours: HoursTracker,
        log: GameLog,
    ) -> None:
        self._hours = opening_hours
        self.without_play: Callable[[], Status] = Status  # what staff's controls say then
        self._server, self._watcher, self._log = server, watcher, log
        self._engine: Engine | None = None
        self._load = TickLoad()
        self._fault_log = FaultLog()
        self._earlier = Status(ticks=0, late=0, missed=0)  # of earlier play
        self._started_at, self._reviewed_at = time.monotonic(), -math.inf
        self._display_seen_at = self._started_at
        server.status = self.status

    def follow(self, engine: Engine | None) -> None:
        """Takes the engine to report on, or None while there is no play."""
        self._earlier = self._tick_counts()
        self._engine, self._load = engine, TickLoad()

    def after_tick(self) -> None:
        now = time.monotonic()
        if self._engine:
            self._load.update(self._engine.counts())
        if now - self._reviewed_at >= _REVIEW_SECONDS:
            self._reviewed_at = now
            self._server.publish("faults", self._faults(now))
            dark, display = self._dark_projectors(now), self._display(now)
            self._server.publish("dark", list(dark))
            if self._engine:
                self._engine.unlit = {*dark, *(display.unlit if display else ())}

    def status(self) -> Status:
        now = time.monotonic()
        display, venue, site = self._display(now), self._venue(now), self._watcher.site
        status, panel = new_status(self._faults(now)), self._panel(now)
        if engine := self._engine:
            status |= engine.figures() | engine.play_status()
        elif site:
            status |= self.without_play()
        status |= self._tick_counts()
        return status | Status(
            answered=True,
            playing=bool(engine),
            protocol=PROTOCOL,
            running_seconds=round(now - self._started_at, 1),
            site=str(self._watcher.path.absolute()),
            name=site.name if site else site_name(self._watcher.path),
            version=_VERSION,
            source=stored_source(self._log.source, site),
            display=cast(DisplayStatus, _with_codes(display)) if display else None,
            disk=self._disk(),
            opening=self._hours.opening.to_json(),
            hours=site.hours.to_json() if site and site.hours else None,
            venue=cast(VenueStatus, _with_codes(venue)) if venue else None,
            panel={"url": panel.url, "pages": panel.pages} if panel else None,
        )

    def _tick_counts(self) -> Status:
        """The ticks, late ticks and missed ticks since the service started."""
        counts = self._earlier.copy()
        if self._engine:
            for name in ("ticks", "late", "missed"):
                counts[name] += self._engine.counts()[name]
        return counts

    def _faults(self, now: float) -> list[Fault]:
        faults = list(self._watcher.faults)
        if engine := self._engine:
            faults += [*_blindness(engine), *engine.faults, *self._load.faults]
        elif not faults:
            faults.append(Fault("starting"))
        faults += self._log.faults
        display = self._display(now)
        # The two start together, so at first its silence is no news for the journal.
        early: list[Fault] = []
        venue, panel = None, self._panel(now)
        if not display:
            is_early = now - self._started_at < _DISPLAY_START_SECONDS
            silence = Fault("display-down", since=self._display_seen_at)
            (early if is_early else faults).append(silence)
        else:
            self._display_seen_at = now
        if site := self._watcher.site:
            needs_venue = any(getattr(site, table) for table in EQUIPMENT_TABLES)
            venue = self._venue(now) if needs_venue else None
            if needs_venue and not venue and now - self._started_at > _VENUE_SILENCE_SECONDS:
                faults.append(Fault("venue-down"))
            if site.panel and not panel and now - self._started_at > _PANEL_SILENCE_SECONDS:
                faults.append(Fault("panel-down"))
            faults += self._dark_projectors(now).values()
            screen = display.size if display else None
            faults += calibration_faults(site, screen, self._log.source == "camera")
        if not trusted_date():
            faults.append(Fault("date-wrong"))
        faults = self._fault_log.update(self._relevant(faults + self._hours.faults), now)
        faults += self._relevant(early)
        # The drivers and the other services log their own.
        faults += panel.faults if panel else []
        faults += venue.faults if venue else []
        faults += _device_faults(engine) if engine else []
        known = {(fault.label, fault.severity) for fault in faults}
        theirs = self._relevant(display.faults) if display else ()
        return worst_first(faults + [f for f in theirs if (f.label, f.severity) not in known])

    def _dark_projectors(self, now: float) -> dict[int, Fault]:
        """By their number from 0, those that say over PJLink that they give no light."""
        site, venue = self._watcher.site, self._venue(now)
        numbers = {one.label: one.projector for one in site.pjlink} if site else {}
        return {
            number - 1: Fault("projector-dark", f"{one.name} is {one.power}", f"projector-{number}")
            for one in (venue.projectors if venue else ())
            if (number := numbers.get(one.name)) and one.power not in (None, "on")
        }

    def _relevant(self, faults: Sequence[Fault]) -> list[Fault]:
        is_closed = not (self._hours.opening.is_open or self._engine)
        return [f for f in faults if not is_closed or Shown.WHEN_CLOSED in f.advice.shown]

    def _venue(self, now: float) -> VenueHealth | None:
        venue = self._server.venue
        return venue if venue and now - venue.t < _VENUE_SILENCE_SECONDS else None

    def _panel(self, now: float) -> PanelHealth | None:
        panel, site = self._server.panel, self._watcher.site
        is_heard = panel and now - panel.t < _PANEL_SILENCE_SECONDS
        return panel if is_heard and site and site.panel else None

    def _display(self, now: float) -> DisplayHealth | None:
        display = self._server.display
        return display if display and now - display.t < _DISPLAY_SILENCE_SECONDS else None

    def _disk(self) -> DiskStatus:
        free = None
        with suppress(OSError):  # no folder yet, or a fault of the log's
            free = shutil.disk_usage(self._log.folder).free // 10**6
        return {"logs": str(self._log.folder), "free_megabytes": free}


def _with_codes(health: DisplayHealth | VenueHealth) -> object:
    return asdict(health) | {"faults": [fault.code for fault in health.faults]}


def _blindness(engine: Engine) -> list[Fault]:
    states = {health.state for health in engine.inputs.sensors().values()}
    if not states or "streaming" in states:
        return []
    return [Fault("starting" if "starting" in states else "no-sensors")]


def _device_faults(engine: Engine) -> list[Fault]:
    sensors, dongle = engine.inputs.sensors(), engine.inputs.gyroscopes.health()
    faults = [fault for name, health in sensors.items() if (fault := health.fault(name))]
    if dongle and dongle.cause:
        faults.append(Fault(device_code("gyro", dongle.cause), since=dongle.since))
    return faults
