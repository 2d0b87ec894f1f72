"""A fixed tick, whose stages each have a budget."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from appliance.faults.table import Fault
from appliance.ipc.status import StageStatus, Status, Timings
from appliance.system.clock import TICK_SECONDS, Clock

ON_TIME_SECONDS = 0.015  # a tick's work should be over this long after it is due

_REMEMBERED_TICKS = 1200

_JUDGED_TICKS, _MOST_LATE_SHARE = 200, 0.25


@dataclass
class Timing:
    """The seconds that something took, over the last minute of ticks."""

    # An array sorts ten times as fast as a deque, and each status sorts a dozen within a tick.
    recent: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, seconds: float) -> None:
        self.recent.append(seconds)
        del self.recent[:-_REMEMBERED_TICKS]

    def summary(self) -> Timings:
        ordered = np.sort(self.recent or [0.0])
        median, p99, worst = (
            round(1000 * float(ordered[int(share * (len(ordered) - 1) + 0.5)]), 3)
            for share in (0.5, 0.99, 1.0)
        )
        return Timings(median_ms=median, p99_ms=p99, worst_ms=worst)


@dataclass
class Stage:
    name: str
    run: Callable[[float], None]  # given the time at which the tick is due
    budget: float
    optional: bool = False
    timing: Timing = field(default_factory=Timing)
    overruns: int = 0
    shed: int = 0

    def status(self) -> StageStatus:
        timings, budget_ms = self.timing.summary(), 1000 * self.budget
        return {"budget_ms": budget_ms, **timings, "overruns": self.overruns, "shed": self.shed}


class Scheduler:
    def __init__(self, stages: Sequence[Stage], clock: Clock) -> None:
        self.stages, self._clock = stages, clock
        self._start, self._beat = clock.now(), 1
        self.ticks = self.late = self.missed = 0

    @property
    def due(self) -> float:
        return self._start + self._beat * TICK_SECONDS

    def tick(self) -> float:
        """Wait for the next beat and run the stages. Returns the seconds that they took."""
        self._clock.sleep_until(self.due)
        self._skip_beats_before(self._clock.now() - TICK_SECONDS / 2)
        self._clock.sleep_until(self.due)
        due, work = self.due, 0.0
        owed = sum(stage.budget for stage in self.stages if not stage.optional)
        for stage in self.stages:
            if not stage.optional:
                owed -= stage.budget
            elif self._clock.now() + stage.budget + owed > due + ON_TIME_SECONDS:
                stage.shed += 1
                continue
            started = perf_counter()
            stage.run(due)
            took = perf_counter() - started
            stage.timing.add(took)
            stage.overruns += took > stage.budget
            work += took
        self.ticks += 1
        self.late += self._clock.now() > due + ON_TIME_SECONDS
        self._beat += 1
        return work

    def _skip_beats_before(self, t: float) -> None:
        """After a stall the game goes on from now; it never catches up in a burst."""
        if self.due < t:
            skipped = int((t - self.due) / TICK_SECONDS) + 1
            self._beat += skipped
            self.missed += skipped


class TickLoad:
    """Reports `tick-late` while too many of the recent ticks are late or missed."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._due = self._failed = 0

    def update(self, counts: Status) -> None:
        due, failed = counts["ticks"] + counts["missed"], counts["late"] + counts["missed"]
        if due - self._due >= _JUDGED_TICKS:
            is_late = failed - self._failed > _MOST_LATE_SHARE * (due - self._due)
            self.faults = [Fault("tick-late")] if is_late else []
            self._due, self._failed = due, failed
