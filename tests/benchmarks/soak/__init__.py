"""Every process in real time: ten calm minutes, then 110 of random faults. It needs root.

SOAK_SCALE=0.1 makes a trial a tenth as long.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.ipc.status import read_status
from appliance.storage.game_log.reader import logged_games
from tests.benchmarks.soak.appliance import Appliance
from tests.benchmarks.soak.mishaps import KINDS, process_killed
from tests.benchmarks.soak.staff import Teacher
from tests.benchmarks.soak.witnesses import Holdings, Scribe, logged_circles
from tests.support.doubles.processes import codes, status_when, wait_for

COLUMNS = "What", "Measured", "Target"

_SCALE = float(os.environ.get("SOAK_SCALE", "1"))
_CALM_SECONDS = _PERIOD_SECONDS = 600 * _SCALE
_PERIODS, _PERIODS_WITH_KILLS = 11, 2  # a restart would hide a leak
_WARM_UP_SECONDS = 70 * min(1.0, 3 * _SCALE)  # until the last minute's timings are all kept


def rows():
    seed = random.getrandbits(31)
    with TemporaryDirectory() as name, ExitStack() as stack:
        box = Appliance(Path(name), stack)
        (scribe := Scribe(box.socket)).start()
        for process in box.commands:
            box.start(process)
        _when_well(box, 300)
        (teacher := Teacher(box, seed, 6 * min(1.0, 5 * _SCALE))).start()
        time.sleep(_WARM_UP_SECONDS)
        holdings = [_holdings(box)]
        yield from _calm(box)
        holdings.append(_holdings(box))
        before, mishaps, recoveries = read_status(box.socket), Counter(), []
        with _empty_loop(_PERIODS * _PERIOD_SECONDS) as loop:
            for period in range(_PERIODS):
                mishaps += _troubled(box, seed + period, may_kill=period < _PERIODS_WITH_KILLS)
                recoveries.append(_when_well(box, 120))
                holdings.append(_holdings(box))
                print(f"{period + 1} of {_PERIODS}", _since(before, box), file=sys.stderr)
            empty = map(int, loop.communicate()[0].split())
        teacher.done.set()
        yield f"Faults (seed {seed})", ", ".join(f"{n} {name}" for name, n in mishaps.items()), ""
        yield "Ticks on time with faults", _since(before, box), "99.9 %"
        yield "An empty loop's, meanwhile", _share(*empty), ""
        yield "The panel's answers to the teacher", str(dict(teacher.answers)), ""
        yield "Modes played", ", ".join(sorted(scribe.modes)), "all"
        yield "All is well again after", f"{max(recoveries):.1f} s at most", ""
        yield from _holding_rows(holdings)
        yield from _endings(box, scribe)


def _when_well(box, seconds):
    """Returns how long that took."""

    def is_well(now):
        streaming = [one["state"] == "streaming" for one in now.get("sensors", {}).values()]
        is_shown = now.get("display") and now.get("panel") and now.get("venue")
        return is_shown and all(streaming) and codes(now) <= {"play-broken-down"}

    began = time.monotonic()
    status_when(box.socket, lambda now: time.sleep(0.2) or is_well(now), seconds)
    return time.monotonic() - began


def _empty_loop(seconds):
    """How often this computer makes any process late."""
    code = f"from {__name__}.witnesses import empty_loop; empty_loop({seconds})"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=True
    )


def _calm(box):
    with _empty_loop(_CALM_SECONDS) as loop:
        time.sleep(3)  # its start is not the appliance's work
        before = read_status(box.socket)
        empty = map(int, loop.communicate()[0].split())
    after = read_status(box.socket)
    yield "Ticks on time without faults", _since(before, box), "99.9 %"
    yield "An empty loop's, meanwhile", _share(*empty), ""
    lost, used = (
        sum(after["sensors"][name][count] - one[count] for name, one in before["sensors"].items())
        for count in ("lost", "used")
    )
    yield "Frames lost meanwhile; the cameras' counters wrap every 72 s", f"{lost} of {used}", ""


def _since(before, box):
    after = read_status(box.socket)
    ticks, late, missed = (after[name] - before[name] for name in ("ticks", "late", "missed"))
    return _share(ticks - late, ticks + missed)


def _share(part, whole):
    return f"{100 * part / whole:.3f} % ({part} of {whole})"


def _troubled(box, seed, may_kill):
    end = time.monotonic() + _PERIOD_SECONDS

    def afflict(kind):
        rng, count = random.Random(f"{seed} {kind}"), 0
        mishaps = [one for one in KINDS[kind] if may_kill or one is not process_killed]
        while (left := end - time.monotonic()) > 0:
            rng.choice(mishaps)(box, rng, min(rng.uniform(1, 20), left))
            count += 1
            time.sleep(min(rng.uniform(2, 20), max(end - time.monotonic(), 0)))
        return count

    with ThreadPoolExecutor(len(KINDS)) as threads:
        return Counter(dict(zip(KINDS, threads.map(afflict, KINDS), strict=True)))


def _holdings(box):
    """The least of a few looks, since a visit to the projector holds descriptors for a while."""
    looks = {name: [] for name in box.processes}
    for _ in range(8):
        time.sleep(min(1.0, 5 * _SCALE))
        for name, process in box.processes.items():
            looks[name].append(Holdings.of(process.pid))
    return {name: Holdings(*map(min, *seen)) for name, seen in looks.items()}


def _holding_rows(holdings):
    for name in holdings[0]:
        for field in Holdings._fields:
            values = ", ".join(str(getattr(one[name], field)) for one in holdings)
            yield f"`{name}`, {field.replace('_', ' ')}, every 10 minutes", values, "flat"


def _endings(box, scribe):
    engine = box.processes["run"]
    ended = [name for name, process in box.processes.items() if process.poll() is not None]
    engine.terminate()
    ticks = json.loads(engine.stdout.read())["ticks"]
    wait_for(lambda: engine.poll() == 0)
    scribe.is_done = True
    scribe.join()
    logged, shown = logged_circles(box.logs), scribe.circles
    yield "Scenes that a listener got", f"{scribe.scenes} of {ticks}", ""
    yield (
        f"Log rows against the circles in those scenes, in {len(logged_games(box.logs))} games",
        f"{(shown - logged).total()} lost and {(logged - shown).total()} more, of {shown.total()}",
        "none lost",
    )
    messages = (box.folder / "messages").read_text()
    trouble = messages[max(messages.find("Traceback"), 0) :][:3000] * ("Traceback" in messages)
    yield "Processes that ended by themselves", ", ".join(ended) or "none", "none"
    yield f"Tracebacks in {messages.count(chr(10))} lines of messages", trouble or "none", "none"
