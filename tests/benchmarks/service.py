"""Starting, asking and crashing the service: four Kinects over the double of libusb."""

import subprocess
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from appliance.ipc.subscriber import Subscriber
from tests.support.doubles.processes import TAGFLOOR, started, wait_for
from tests.support.doubles.systemd import Systemd
from tests.support.doubles.usb import Bus
from tests.support.scenes import tag_stage

PLAYERS = 8
_RESTART_SECONDS = 0.5  # the unit's RestartSec
_RUNS = 5


def rows():
    with TemporaryDirectory() as name, closing(Systemd(Path(name))) as systemd:
        folder = Path(name)
        bus, socket = _playground(folder), folder / "engine.sock"
        command = [TAGFLOOR, "run", "--service", "--site", bus.site_file, "--socket", socket]
        command += ["--logs", folder / "games"]
        cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        environment = {**bus.environment, **systemd.variables, **cache}
        starts, recoveries, memories = [], [], []
        killed_at = None
        for _ in range(1 + _RUNS):  # the first compiles
            systemd.heard.clear()
            began = time.monotonic()
            with started(command, environment) as engine:
                starts.append(systemd.wait_for("READY=1", 600) - began)
                seen_at = _wait_for_players(socket)
                recoveries += [seen_at - killed_at] if killed_at else []
                memories.append(_peak_megabytes(engine.pid))
                answers = [_status_seconds(socket) for _ in range(_RUNS)]
                killed_at = time.monotonic()
            time.sleep(max(0, killed_at + _RESTART_SECONDS - time.monotonic()))
    return [
        ("Engine start to first tick, with a warm cache", _spread(starts[1:]), "under 2 s"),
        (
            f"From kill -9 to circles round at least half of {PLAYERS} simulated players",
            _spread(recoveries),
            "within 3 s",
        ),
        ("`tagfloor status` during play, as a whole process", _spread(answers), "within 0.3 s"),
        (
            "Engine's peak resident memory, with a cold cache",
            f"{memories[0]:.0f} MB, ready after {starts[0]:.0f} s",
            "under 300 MB",
        ),
    ]


def _playground(folder):
    bus = Bus(folder / "usb")
    bus.show_rounds(frames for frames, _ in tag_stage(PLAYERS, seed=43, seconds=4.0).rounds())
    return bus


def _wait_for_players(socket):
    with closing(Subscriber(socket, ["scene"])) as floor:
        wait_for(
            lambda: (scene := floor.newest().get("scene")) and 2 * len(scene.circles) >= PLAYERS
        )
    return time.monotonic()


def _status_seconds(socket):
    began = time.monotonic()
    answer = subprocess.run([TAGFLOOR, "status", "--socket", socket], capture_output=True)
    assert b"streaming" in answer.stdout
    return time.monotonic() - began


def _peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 10**6


def _spread(seconds):
    return f"{median(seconds):.2f} s median, {max(seconds):.2f} s at worst"
