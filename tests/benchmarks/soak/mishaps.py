"""What goes wrong. Each lasts the seconds given, and is then put right."""

import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from http.client import HTTPException

from appliance.ipc.messages import FRAMES, encode
from appliance.ipc.packets import STATUS, new_socket
from tests.benchmarks.soak.appliance import KINECTS, NODES, REALSENSE
from tests.benchmarks.soak.staff import headers_for
from tests.support.doubles.panel import open_stream
from tests.support.doubles.usb import FAULTS

_BESIDE_ENGINE = ("display", "venue", "panel", "relay", *NODES)


def kinect(box, rng, seconds):
    cameras = rng.sample(range(KINECTS), rng.choice([1, 1, 1, 2, KINECTS]))
    for camera in cameras:
        box.bus.set(camera, rng.choice([one for one in FAULTS[1:] if one != "shuffling"]))
    time.sleep(seconds)
    for camera in cameras:
        box.bus.set(camera, "none")


def realsense(box, rng, seconds):
    box.realsenses.set(REALSENSE, fault=rng.choice(["unplugged", "stalled", "frozen", "narrow"]))
    time.sleep(seconds)
    box.realsenses.set(REALSENSE, fault=None)


def dongle_pulled(box, rng, seconds):
    box.dongle.close()
    time.sleep(seconds)
    box.plug_dongle()


def dongle_hung(box, rng, seconds):
    box.firmware.is_hung = True
    time.sleep(seconds)
    box.firmware.is_hung = False


def gyroscope_off(box, rng, seconds):
    (gyroscope := rng.choice(box.firmware.sensors)).switch_off()
    time.sleep(seconds)
    gyroscope.is_on = True


def process_stopped(box, rng, seconds):
    process = box.processes[rng.choice(_BESIDE_ENGINE)]
    process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    process.send_signal(signal.SIGCONT)


def process_killed(box, rng, seconds):
    box.restart(rng.choice(_BESIDE_ENGINE), seconds / 4)


def projector_babbles(box, rng, seconds):
    box.projector.greeting = rng.choice([b"", rng.randbytes(40)])
    time.sleep(seconds)
    box.projector.greeting = None


def disk_full(box, rng, seconds):
    with (filler := box.disk / "filler").open("wb") as file, suppress(OSError):
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(box.disk).total)
    time.sleep(seconds)
    filler.unlink()


def disk_stalled(box, rng, seconds):
    subprocess.run(["fsfreeze", "--freeze", box.disk], check=True)
    try:
        time.sleep(seconds)
    finally:
        subprocess.run(["fsfreeze", "--unfreeze", box.disk], check=True)


def disk_refuses(box, rng, seconds):
    """Writes fail part of the way, and with no warning from the free space."""
    engine, unlimited = box.processes["run"].pid, resource.RLIM_INFINITY
    size = max((path.stat().st_size for path in box.logs.glob("*/tracks.csv")), default=0)
    resource.prlimit(engine, resource.RLIMIT_FSIZE, (rng.choice([0, size + 999]), unlimited))
    time.sleep(seconds)
    resource.prlimit(engine, resource.RLIMIT_FSIZE, (unlimited, unlimited))


def clients_stalled(box, rng, seconds):
    """More than there is room for. They ask for much, and read nothing."""
    everything = encode("subscribe", frozenset({"scene", "view", "headings", "faults"}))
    with ExitStack() as stack:
        for _ in range(rng.choice([3, 40])):
            _connect(box, stack, rng.choice([everything, everything, FRAMES, None]))
            time.sleep(0.05)
        time.sleep(seconds)


def clients_rude(box, rng, seconds):
    requests = [STATUS, STATUS, b"", b"order\nfly", b"guide\n[{", b"display\n[1]", bytes(100_000)]
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with ExitStack() as stack:
            for _ in range(4):
                _connect(box, stack, rng.choice([*requests, rng.randbytes(50)]))
            time.sleep(0.1 * rng.random() + 0.03)


def _connect(box, stack, request):
    client = stack.enter_context(new_socket())
    with suppress(OSError):
        client.connect(str(box.socket))
        if request is not None:
            client.send(request)


def pages_stalled(box, rng, seconds):
    """Phones that open the page, and read nothing."""
    headers = headers_for(box)
    with ExitStack() as stack:
        with suppress(OSError, HTTPException):  # the panel may be down meanwhile
            for _ in range(rng.choice([3, 30])):
                stack.enter_context(open_stream(box.panel_port, headers))
        time.sleep(seconds)


def date_jumps(box, rng, seconds):
    box.clock.shift(rng.choice([-20_000, -365, -1 / 24, 1 / 24, 3650, 20_000]))
    time.sleep(seconds)
    box.clock.shift(0)


# One from each line may be going on at any time.
KINDS = {
    "cameras": [kinect, kinect, realsense],
    "dongle": [dongle_pulled, dongle_hung, gyroscope_off],
    "processes": [process_killed, process_stopped, projector_babbles],
    "disk": [disk_full, disk_stalled, disk_refuses],
    "clients": [clients_stalled, clients_rude, pages_stalled],
    "date": [date_jumps],
}
