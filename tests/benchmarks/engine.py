"""`tagfloor run` and `tagfloor track` as whole processes, on a simulated recording."""

import json
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.doubles.processes import TAGFLOOR, started
from tests.support.scenes import record, tag_stage


def run_rows(recording, players):
    options = ["--socket", recording / "engine.sock", "--logs", recording / "games", "--json"]
    with started([TAGFLOOR, "run", "--recording", recording, "--loop", *options]) as engine:
        time.sleep(35)
        status = Path(f"/proc/{engine.pid}/status").read_text()
        engine.terminate()
        figures = json.loads(engine.communicate()[0])
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
    yield f"Engine, {players} players: peak memory, MB", f"{peak:.0f}", "< 300"
    work = "{work[p99_ms]:.2f} ({late} late and {missed} missed of {ticks})".format(**figures)
    yield f"Engine, {players} players: ms of work a tick at 99 %", work, "< 5"


def track_row(recording, players):
    start = time.monotonic()
    command = [TAGFLOOR, "track", recording, "--out", recording / "tracks.csv", "--json"]
    figures = json.loads(subprocess.check_output(command))
    measured = f"{time.monotonic() - start:.1f} s; perception_ms {figures['perception_ms']:.3f}"
    return f"`track`, {players} players, 10 s of 4 sensors", measured, ""


def rows():
    for players in (8, 20):
        with TemporaryDirectory() as folder:
            recording = record(tag_stage(players, 1000, seconds=10), Path(folder))
            yield track_row(recording, players)
            yield from run_rows(recording, players)
