"""A day of play at full speed, on a box that has been up for four months.

`python -m tests.benchmarks.day 2` plays only two hours.
"""

import gc
import os
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from appliance.ipc.status import read_status
from appliance.storage.game_log.reader import TRACKS
from appliance.system.clock import TICK_SECONDS
from appliance.venue.metrics import MetricsFile
from tests.support.long_play import CountedLog, LongPlay
from tests.support.onlookers import Onlookers
from tests.support.visitors import film_of, visits

COLUMNS = (
    "Hour",
    "Memory",
    "Python's blocks",
    "Descriptors, threads",
    "Floor and TUIO",
    "A tick of 8",
)

_SEED, _UPTIME = 2000, 1e7
_GROUPS = ((1, 60), (2, 120), (4, 300), (8, 300), (8, 300), (12, 180), (24, 30))  # and seconds
_HOUR_TICKS = round(3600 / TICK_SECONDS)
_SHOWN_EVERY, _METRICS_EVERY = 40, 2400  # ticks; a picture costs more than a tick of the engine


def rows(hours=24):
    films = [film_of(size, _SEED + n, seconds) for n, (size, seconds) in enumerate(_GROUPS)]
    with TemporaryDirectory() as name:
        with closing(CountedLog(Path(name, "games"))) as log:
            day = _Day(LongPlay(visits(films, _SEED), log, _UPTIME), Path(name))
            used = time.process_time()
            for hour in range(1, hours + 1):
                yield str(hour), *day.hour()
            used = time.process_time() - used
        expected, found = +log.expected, log.read_back()
    counts = day.play.engine.counts()
    yield (
        "Ticks",
        f"{counts['ticks']:,}",
        f"{counts['missed']} missed",
        f"{used:.0f} s of processor",
    )
    yield "Phases", ", ".join(f"{name} {n / counts['ticks']:.0%}" for name, n in day.phases.items())
    yield "Games, ids, tags", f"{found['game_started']:,}, {day.last_id:,}, {found['tag']:,}"
    yield "Rows of tracks", f"{found.pop(TRACKS):,} read of {expected.pop(TRACKS):,}"
    lost = (expected - found).total()
    yield "Rows of events", f"{found.total():,} read of {expected.total():,}", f"{lost} lost"
    yield "Kinds of event", str(len(found)), "the harness waits for the log's writer"


class _Day:
    def __init__(self, play, folder):
        self.play, self.phases, self.last_id = play, Counter(), 0
        self._onlookers, self._metrics = Onlookers(), MetricsFile(folder / "tagfloor.prom")
        self._status = read_status(folder / "none") | {"playing": True}
        self._ticks, self._usual_ticks, self._largest = 0, [], 0

    def hour(self):
        self.play.play(_HOUR_TICKS, self._after_tick)
        tick = f"{1000 * median(self._usual_ticks):.3f} ms" if self._usual_ticks else ""
        largest, self._largest, self._usual_ticks = self._largest, 0, []
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return (
            f"{pages * os.sysconf('SC_PAGE_SIZE') / 10**6:.1f} MB",
            f"{sys.getallocatedblocks():,}",
            f"{len(list(Path('/proc/self/fd').iterdir()))}, {threading.active_count()}",
            f"{largest / 1000:.0f} kB at most",
            tick,
        )

    def _after_tick(self, scene, seconds):
        self._ticks += 1
        self.phases[scene.phase] += 1
        if scene.phase == "playing" and len(scene.circles) == 8 and not self.play.tick.headings:
            self._usual_ticks.append(seconds)
        if self._ticks % _SHOWN_EVERY == 0:
            self._onlookers.see(scene)
            self.last_id = max([self.last_id, *(one.id for one in scene.circles)])
        if self._ticks % _METRICS_EVERY == 0:
            self._largest = max(self._largest, self._onlookers.size())
            self._metrics.write(self._status | self.play.engine.figures())


if __name__ == "__main__":
    for row in rows(int(sys.argv[1])):
        print(*row, sep="\t", flush=True)
