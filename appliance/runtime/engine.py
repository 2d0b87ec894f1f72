"""The engine: frames as they arrive, and the game on its tick."""

import gc
import logging
from collections.abc import Callable
from dataclasses import asdict
from time import perf_counter
from typing import Any

from appliance.clock import Clock
from appliance.devices.health import SensorHealth
from appliance.events import Event
from appliance.frames import FrameSource
from appliance.game.classic import ClassicTag
from appliance.headings import Headings, no_headings
from appliance.link import Audience
from appliance.perception.overview import sensor_view
from appliance.perception.tracker import Tracker
from appliance.perception.wearers import Wearers
from appliance.runtime.scheduler import TICK_SECONDS, Scheduler, Stage, Timing
from appliance.site import Site
from appliance.storage.game_log import GameLog
from appliance.tracks import Correction, Track

_STATS_TICKS = round(60 / TICK_SECONDS)

Health = Callable[[], dict[str, SensorHealth]]
"""By name, for live Kinects only."""

logger = logging.getLogger(__name__)


class Engine:
    def __init__(
        self,
        site: Site,
        tracker: Tracker,
        source: FrameSource,
        clock: Clock,
        audience: Audience,
        log: GameLog,
        seed: int,
        health: Health = dict,
        headings: Headings = no_headings,
    ) -> None:
        self._site, self._tracker, self._source = site, tracker, source
        self._audience, self._log = audience, log
        self._clock, self._health = clock, health
        self._game = ClassicTag(site, seed)
        self._headings, self._wearers = headings, Wearers()
        self._tracks: list[Track] = []
        self._corrections: list[Correction] = []
        self._events: list[Event] = []
        self._frames = self._tags = 0
        self._perception, self._work, self._arrival_to_track = Timing(), Timing(), Timing()
        stages = [
            Stage("identities", self._identify, budget=0.001),
            Stage("game", self._play, budget=0.001),
            Stage("scene", self._show_scene, budget=0.001),
            Stage("log", self._write_log, budget=0.0005),
            Stage("clients", lambda _: audience.admit(), budget=0.0005),
            Stage("view", self._show_view, budget=0.003, optional=True),
        ]
        # What start-up made is never looked at again, which keeps later collections short.
        gc.collect()
        gc.freeze()
        self._scheduler = Scheduler(stages, clock)

    def run(self, is_done: Callable[[float], bool]) -> None:
        """Tick until `is_done` says so, given the seconds played."""
        scheduler = self._scheduler
        while not is_done((scheduler.ticks + scheduler.missed) * TICK_SECONDS):
            perceiving = self._perceive(scheduler.due)
            self._perception.recent.append(perceiving)
            self._work.recent.append(perceiving + scheduler.tick())
            if scheduler.ticks % _STATS_TICKS == 0:
                figures = {**self._counts(), **self._work.summary()}
                logger.info(" ".join(f"{name}={value}" for name, value in figures.items()))

    def figures(self) -> dict[str, Any]:
        stages = {
            stage.name: {
                "budget_ms": 1000 * stage.budget,
                **stage.timing.summary(),
                "overruns": stage.overruns,
                "shed": stage.shed,
            }
            for stage in self._scheduler.stages
        }
        timings = {"work": self._work.summary(), "perception": self._perception.summary()}
        sensors = {name: asdict(health) for name, health in self._health().items()}
        if sensors:
            timings["arrival_to_track"] = self._arrival_to_track.summary()
        return {**self._counts(), **timings, "stages": stages, "sensors": sensors}

    def _counts(self) -> dict[str, int]:
        return {
            "ticks": self._scheduler.ticks,
            "late": self._scheduler.late,
            "missed": self._scheduler.missed,
            "frames": self._frames,
            "players": len(self._game.scene.circles),
            "tags": self._tags,
        }

    def _perceive(self, deadline: float) -> float:
        seconds = 0.0
        for frame in self._source.frames_until(deadline):
            started = perf_counter()
            self._tracker.update(frame)
            seconds += perf_counter() - started
            self._arrival_to_track.recent.append(self._clock.now() - frame.t)
            self._frames += 1
        return seconds

    def _identify(self, t: float) -> None:
        if samples := self._headings(t):
            self._audience.publish("headings", samples)
        self._tracks, self._corrections = self._wearers.update(t, self._tracker.tracks(t), samples)

    def _play(self, t: float) -> None:
        self._events = self._game.step(t, self._tracks, self._corrections)
        self._tags += sum(event.kind == "tag" for event in self._events)

    def _show_scene(self, _: float) -> None:
        self._audience.publish("scene", self._game.scene)

    def _write_log(self, _: float) -> None:
        self._log.add(self._game.scene, self._events, self._game.seed)

    def _show_view(self, t: float) -> None:
        if self._audience.wants("view"):
            self._audience.publish("view", sensor_view(self._tracker.detector, self._site.field, t))
