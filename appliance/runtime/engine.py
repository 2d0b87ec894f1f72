"""The engine: frames as they arrive, and the game on its tick."""

import gc
import logging
from collections.abc import Callable, Collection
from dataclasses import asdict
from time import perf_counter
from typing import cast

from appliance.faults.table import Fault
from appliance.game.host import Host
from appliance.ipc.commands import Command
from appliance.ipc.server import Publisher
from appliance.ipc.status import Controls, DongleStatus, SensorStatus, Status
from appliance.model.events import Event
from appliance.model.scene import Places
from appliance.model.tracks import Correction, Track
from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.perception.sensor_view import sensor_view
from appliance.perception.tracker import MAX_TRACKS
from appliance.runtime.assessor import PlayAssessor
from appliance.runtime.commands import CommandHandler
from appliance.runtime.inputs import Inputs
from appliance.runtime.installed_games import installed_games
from appliance.runtime.play_status import people_status, turn_status
from appliance.runtime.scheduler import Scheduler, Stage, Timing
from appliance.site.lit_area import is_lit, lit_area
from appliance.site.schema import Site
from appliance.storage.game_log.writer import GameLog
from appliance.system.clock import TICK_SECONDS

_STATS_TICKS = round(60 / TICK_SECONDS)

logger = logging.getLogger(__name__)


class Engine:
    def __init__(
        self,
        site: Site,
        seed: int,
        inputs: Inputs,
        publisher: Publisher,
        log: GameLog,
        commands: CommandHandler | None = None,
    ) -> None:
        self._site, self.inputs, self._publisher, self.log = site, inputs, publisher, log
        self._host = Host(site, seed, installed_games(site.game))
        self._corrector = IdentityCorrector()
        self._commands = commands or CommandHandler(None if inputs.is_demo else log.folder)
        self._assessor = PlayAssessor(site)
        self._commands.follow(self._host)
        if inputs.is_demo:
            # A demo plays with as many as it is given, and has no status to show faults in.
            self._host.pauses.full_limit = site.game.player_limit or MAX_TRACKS
            for fault in self.faults:
                logger.warning("%s", fault.detail)
        self.projectors = site.projectors  # they may change without a new game
        self.unlit: Collection[int] = ()  # those of them that show no picture now
        self.is_closing = False
        self._tracks: list[Track] = []
        self._corrections: list[Correction] = []
        self._events: list[Event] = []
        self._frames = self._tags = 0
        self._perception, self._work, self._arrival_to_track = Timing(), Timing(), Timing()
        stages = [
            # First, so that a pause shows in this tick's scene.
            Stage("clients", lambda _: publisher.poll(), budget=0.0005),
            Stage("identities", self._identify, budget=0.001),
            Stage("game", self._play, budget=0.001),
            Stage("scene", self._show_scene, budget=0.001),
            Stage("roles", self._watch_roles, budget=0.001),
            Stage("activity", self._label_activity, budget=0.001, optional=True),
            Stage("log", self._write_log, budget=0.0005),
            Stage("drift", inputs.drift.review, budget=0.002, optional=True),
            Stage("view", self._show_view, budget=0.003, optional=True),
        ]
        # What start-up made is never looked at again, which keeps later collections short.
        gc.unfreeze()  # an earlier engine's remains
        gc.collect()
        gc.freeze()
        self._scheduler = Scheduler(stages, inputs.clock)

    @property
    def seed(self) -> int:
        return self._host.seed

    @property
    def events(self) -> list[Event]:
        """Those of the last tick."""
        return self._events

    @property
    def faults(self) -> list[Fault]:
        return [*self.inputs.drift.faults, *self._assessor.faults, *self._host.faults]

    def handle(self, command: Command) -> Controls:
        return self._commands.handle(command)

    @property
    def is_closed(self) -> bool:
        """Whether play has ended since `is_closing` was set, so that the floor may go dark."""
        return self.is_closing and self._host.scene.phase == "closed"

    def tick(self) -> float:
        """Takes frames until the next tick is due, and runs it. Returns the seconds played."""
        scheduler = self._scheduler
        perceiving = self._perceive(scheduler.due)
        self._perception.add(perceiving)
        self._work.add(perceiving + scheduler.tick())
        if scheduler.ticks % _STATS_TICKS == 0 and not self.inputs.is_demo:
            figures = {**self.counts(), **self._work.summary()}
            logger.info(" ".join(f"{name}={value}" for name, value in figures.items()))
        return (scheduler.ticks + scheduler.missed) * TICK_SECONDS

    def run(self, is_done: Callable[[float], bool]) -> None:
        """Tick until `is_done`, which is given the seconds played, says so."""
        while not is_done(self.tick()):
            pass
        self._commands.finish()

    def figures(self) -> Status:
        """What `run` and `demo` end with."""
        sensors, dongle = self.inputs.sensors(), self.inputs.gyroscopes.health()
        figures = self.counts() | Status(
            work=self._work.summary(),
            perception=self._perception.summary(),
            stages={stage.name: stage.status() for stage in self._scheduler.stages},
            sensors={name: cast(SensorStatus, asdict(one)) for name, one in sensors.items()},
            gyroscopes=cast(DongleStatus, asdict(dongle)) if dongle else None,
        )
        if sensors:
            figures["arrival_to_track"] = self._arrival_to_track.summary()
        return figures

    def play_status(self) -> Status:
        """Where the sensors hang and the players are, and how play goes."""
        scene, (activity, breakdowns) = self._host.scene, self._assessor.assessment
        return {
            **self._commands.status(),
            **people_status(self._host),
            "phase": scene.phase,
            "seconds_left": scene.seconds_left and round(scene.seconds_left, 1),
            "turn": turn_status(self._host),
            "rest": scene.rest.kind if scene.rest else None,
            "hint": scene.hint.words if scene.hint else "",
            "pace": round(scene.pace, 2),
            "activity": activity,
            "breakdowns": [
                {"kind": kind, "player": player, "seconds": round(scene.t - since, 1)}
                for kind, player, since in breakdowns
            ],
            "field": self._site.field.size,
            "mounts": {sensor.name: sensor.position[:2] for sensor in self._site.sensors},
            "tracks": len(self._tracks),
        }

    def counts(self) -> Status:
        return {
            "ticks": self._scheduler.ticks,
            "late": self._scheduler.late,
            "missed": self._scheduler.missed,
            "frames": self._frames,
            "players": len(self._host.scene.circles),
            "tags": self._tags,
        }

    def _perceive(self, deadline: float) -> float:
        seconds = 0.0
        for frame in self.inputs.frames.frames_until(deadline):
            started = perf_counter()
            heads = self.inputs.tracker.update(frame)
            seconds += perf_counter() - started
            self.inputs.drift.see(frame, heads)
            self._arrival_to_track.add(self.inputs.clock.now() - frame.t)
            self._frames += 1
            self._show_places()
        return seconds

    def _show_places(self) -> None:
        """At once, since the display would otherwise predict from a scene up to a tick old."""
        if self._publisher.wants("places"):
            now = self.inputs.clock.now()
            tracks = self._corrector.relabel(self.inputs.tracker.tracks(now))
            self._publisher.publish("places", Places(now, [track[:5] for track in tracks]))

    def _identify(self, t: float) -> None:
        if samples := self.inputs.gyroscopes.headings(t):
            self._publisher.publish("headings", samples)
        self._tracks, self._corrections = self._corrector.update(
            t, self.inputs.tracker.tracks(t), samples
        )

    def _play(self, t: float) -> None:
        lit = tuple(one for n, one in enumerate(self.projectors) if n not in self.unlit)
        tracks = [one for one in self._tracks if not self.projectors or is_lit(lit, one.x, one.y)]
        self._host.area, self._host.is_closing = lit_area(self._site.field, lit), self.is_closing
        self._events = self._host.step(t, tracks, self._corrections, self._assessor.assessment)
        self._commands.poll()
        self._tags += sum(event.kind == "tag" for event in self._events)

    def _show_scene(self, _: float) -> None:
        self._publisher.publish("scene", self._host.scene)

    def _watch_roles(self, _: float) -> None:
        self._events += self._assessor.watch_roles(self._host.scene, self._events)

    def _label_activity(self, _: float) -> None:
        self._events += self._assessor.label_activity(self._host.scene)

    def _write_log(self, _: float) -> None:
        events = sorted(self._events, key=lambda event: event.kind == "game_ended")  # that last
        self.log.add(self._host.scene, events, self._host.seed)

    def _show_view(self, t: float) -> None:
        if self._publisher.wants("view"):
            self._publisher.publish(
                "view", sensor_view(self.inputs.tracker.detector, self._site.field, t)
            )
