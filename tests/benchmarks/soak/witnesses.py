"""What is measured from outside: the processes' holdings, the scenes, and an empty loop."""

import re
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from appliance.ipc.subscriber import Subscriber
from appliance.runtime.scheduler import Scheduler
from appliance.storage.game_log.reader import TRACKS, logged_games
from appliance.system.clock import TICK_SECONDS, MonotonicClock


class Holdings(NamedTuple):
    megabytes: float
    shared_megabytes: float
    descriptors: int
    threads: int
    children: int

    @classmethod
    def of(cls, pid):
        process = Path(f"/proc/{pid}")
        status = (process / "status").read_text()
        private, shared, threads = (
            int(re.search(rf"{name}:\s*(\d+)", status)[1])
            for name in ("RssAnon", "RssShmem", "Threads")
        )
        children = sum(len(one.read_text().split()) for one in process.glob("task/*/children"))
        descriptors = len(list((process / "fd").iterdir()))
        return cls(
            round(private / 1000, 1), round(shared / 1000, 1), descriptors, threads, children
        )


class Scribe(threading.Thread):
    """Notes each circle that the engine publishes, to hold the log against."""

    def __init__(self, socket):
        super().__init__(daemon=True)
        self._socket, self.is_done = socket, False
        self.circles, self.scenes, self.modes = Counter(), 0, set()

    def run(self):
        with closing(Subscriber(self._socket, ["scene"])) as engine:
            while not self.is_done:
                engine.wait(TICK_SECONDS)
                for _, scene in engine.messages():
                    self.scenes += 1
                    if scene.phase == "playing":
                        self.modes.add(scene.mode)
                    self.circles.update(f"{c.id},{c.x:.3f},{c.y:.3f}" for c in scene.circles)


def logged_circles(logs):
    rows = (row for game in logged_games(logs) for row in game.rows(TRACKS))
    return Counter("{id},{x},{y}".format(**row) for row in rows)


def empty_loop(seconds):
    """Prints the ticks on time, and the ticks due."""
    scheduler, due = Scheduler([], MonotonicClock()), round(seconds / TICK_SECONDS)
    while scheduler.ticks + scheduler.missed < due:
        scheduler.tick()
    print(scheduler.ticks - scheduler.late, scheduler.ticks + scheduler.missed)
