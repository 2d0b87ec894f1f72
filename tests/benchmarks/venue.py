"""The venue's process beside the engine, with a projector that never answers."""

import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import numpy as np
from pythonosc.osc_bundle import OscBundle

from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.venue.tuio import Cursors
from tests.benchmarks.service import PLAYERS, _peak_megabytes, _playground
from tests.support.doubles.processes import TAGFLOOR, running_engine, started, status_when
from tests.support.doubles.projector import projector_double
from tests.support.doubles.usb import SITE

_SCENES = 400


def rows():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        bus, engine_socket = _playground(folder), folder / "engine.sock"
        projector = stack.enter_context(projector_double())
        projector.greeting = b""
        receiver = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        with bus.site_file.open("a") as site:
            site.write(
                f'[[pjlink]]\naddress = "{projector.address}"\n'
                f'[tuio]\naddress = "127.0.0.1:{receiver.getsockname()[1]}"\n'
                f'[metrics]\nfile = "{folder}/tagfloor.prom"\n'
            )
        places = ["--site", bus.site_file, "--socket", engine_socket]
        venue = stack.enter_context(started([TAGFLOOR, "venue", *places]))
        stack.enter_context(running_engine(bus, folder))
        before = status_when(engine_socket, lambda now: 2 * now["players"] >= PLAYERS)
        delays = _delays(receiver, engine_socket)
        after = read_status(engine_socket)
        late, ticks = (after[count] - before[count] for count in ("late", "ticks"))
        return [
            (
                f"From a tick's due time to its TUIO bundle, {PLAYERS} simulated players",
                f"{median(delays):.1f} ms median, {quantiles(delays, n=100)[-1]:.1f} ms at 99 %",
                "",
            ),
            ("Late ticks meanwhile, with a silent projector", f"{late} of {ticks}", ""),
            ("`tagfloor venue`, peak resident memory", f"{_peak_megabytes(venue.pid):.0f} MB", ""),
        ]


def _delays(receiver, engine_socket):
    """A bundle can overtake our own copy of its scene, so the two are paired by what they hold."""
    arrivals, scenes = [], []
    with closing(Subscriber(engine_socket, ["scene"])) as floor:
        while len(arrivals) < _SCENES + 41:
            packet, arrived = receiver.recv(2000), time.monotonic()
            scenes += [scene for _, scene in floor.messages()]
            if sets := [one.params[2:6] for one in OscBundle(packet) if one.params[0] == "set"]:
                arrivals.append((arrived, sets))
    sent = [
        (
            scene.t,
            np.float32([one[1:5] for one in Cursors().follow(scene, SITE.field.size)]).tolist(),
        )
        for scene in scenes
    ]
    return [
        1000 * min(arrived - t for t, cursors in sent if t < arrived and cursors == sets)
        for arrived, sets in arrivals[40:-1]  # the first had waited in the socket
    ]
