"""Four live streams: `tagfloor run` and Debian's libfreenect, over the double of libusb."""

import itertools
import json
import os
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.devices.mailbox import PassiveReader
from appliance.ipc.frame_subscription import subscribe_to_frames
from tests.support.doubles.processes import TAGFLOOR, running_engine, stop, wait_for
from tests.support.doubles.usb import Bus
from tests.support.scenes import tag_stage

PLAYERS = 8
_SECONDS = 10.0
_LONG_FAULT_SECONDS = 5.0  # for the back-off to reach its longest


def rows():
    with TemporaryDirectory() as name:
        folder = Path(name)
        bus = Bus(folder / "usb")
        bus.show_rounds(never_alike(tag_stage(PLAYERS, seed=41, seconds=4.0)))
        found = _cost(bus, folder)
        with running_engine(bus, folder):
            return [*found, _recording(folder), *_recoveries(bus, folder)]


def never_alike(stage):
    """The simulator has few pictures of an empty view, and one twice running counts as frozen.

    Noise makes a real camera's all differ, so here each lacks the reading of another pixel.
    """
    numbers = itertools.count()
    for frames, _ in stage.rounds():
        for frame in frames:
            readings = np.flatnonzero(frame.depth)
            frame.depth.flat[readings[next(numbers)]] = 0
        yield frames


def _cost(bus, folder):
    with running_engine(bus, folder) as engine:
        time.sleep(1)
        processes = [engine.pid, *map(bus.holder, range(4))]
        before = _cpu_seconds(processes)
        bus.cameras["packing_seconds"] = 0
        time.sleep(_SECONDS)
        share = (_cpu_seconds(processes) - before) / _SECONDS
        doubles_share = bus.cameras["packing_seconds"].sum() / _SECONDS
        figures, _ = stop(engine)
    delay = figures["arrival_to_track"]
    made = sum(sensor["received"] + sensor["lost"] for sensor in figures["sensors"].values())
    return [
        (
            f"Four streams of {PLAYERS} simulated players: capture and the whole engine, without "
            "the kernel's USB work or the double's making of packets",
            f"{100 * (share - doubles_share):.1f} % of a core ({100 * share:.1f} % with the "
            f"double), using {figures['frames']} of {made} frames",
            "under 15 %",
        ),
        (
            "Frame from libfreenect to updated track",
            f"{delay['median_ms']:.2f} ms median, {delay['p99_ms']:.2f} ms at 99 %",
            "median under 2 ms",
        ),
    ]


def _cpu_seconds(processes):
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split() for pid in processes)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def _recording(folder):
    options = ["--seconds", "5", "--socket", folder / "engine.sock", "--json"]
    figures = json.loads(subprocess.check_output([TAGFLOOR, "record", folder / "out", *options]))
    return (
        "Recording four streams beside the engine",
        f"{figures['lost']} lost, {figures['frames']} written",
        "none lost",
    )


def _recoveries(bus, folder):
    """Each fault ends at its worst moment: just after a retry has run into it."""
    with closing(subscribe_to_frames(folder / "engine.sock")) as subscription:
        reader = PassiveReader(subscription.memories[1], subscription.rig.shapes[1])
        for fault in ("unplugged", "hang", "refused", "unreadable", "frozen", "crash"):
            bus.set(1, "unplugged")  # an unreadable camera that is streaming already goes on
            time.sleep(0.1)
            bus.set(1, fault)
            time.sleep(_LONG_FAULT_SECONDS)
            seen = bus.starts
            wait_for(lambda seen=seen: bus.starts != seen)
            time.sleep(0.2)
            list(reader.take())
            bus.set(1, "none")
            ended = time.monotonic()
            wait_for(lambda: list(reader.take()))
            yield (
                f"Frames again after a long fault: {fault}",
                f"{time.monotonic() - ended:.1f} s",
                "within 5 s",
            )
