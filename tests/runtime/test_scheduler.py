from itertools import pairwise

import pytest

from appliance.runtime.scheduler import Scheduler, Stage
from appliance.system.clock import VirtualClock


class Loop:
    def __init__(self):
        self.clock, self.ran, self.stall = VirtualClock(), [], 0.0
        self.optional = Stage(
            "extra", lambda t: self.ran.append(("extra", t)), 0.003, optional=True
        )
        last = Stage("last", lambda t: self.ran.append(("last", t)), 0.002)
        self.scheduler = Scheduler(
            [Stage("slow", self._slow, 0.001), self.optional, last], self.clock
        )

    def _slow(self, _):
        self.clock.sleep_until(self.clock.now() + self.stall)

    def tick(self, stall=0.0):
        self.stall, self.ran = stall, []
        self.scheduler.tick()
        return dict(self.ran)


def test_ticks_keep_their_beat_whatever_the_work_takes():
    loop = Loop()
    times = [loop.tick(stall=0.004 * (n % 3))["last"] for n in range(2000)]
    assert times == pytest.approx([0.05 * n for n in range(1, 2001)])
    assert (loop.scheduler.late, loop.scheduler.missed, loop.optional.shed) == (0, 0, 0)
    assert len(loop.optional.timing.recent) == 1200


def test_an_optional_stage_is_shed_to_leave_room_for_those_that_are_not():
    loop = Loop()
    assert set(loop.tick(stall=0.011)) == {"last"}
    assert set(loop.tick()) == {"extra", "last"}
    assert (loop.optional.shed, loop.scheduler.late) == (1, 0)


@pytest.mark.parametrize("stall", [0.09, 0.51, 3600.01])
def test_missed_ticks_are_counted_and_never_run_in_a_burst(stall):
    loop = Loop()
    loop.tick(stall)
    starts = []
    for _ in range(4):
        due = loop.tick()["last"]
        starts.append(loop.clock.now())
    assert min(b - a for a, b in pairwise(starts)) >= 0.025
    assert loop.scheduler.missed > 0
    assert loop.scheduler.missed + loop.scheduler.ticks == round(due / 0.05)
