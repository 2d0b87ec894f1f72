"""The demo, staff's commands, and the start of the three services."""

import os
import time
from contextlib import ExitStack, closing
from datetime import date, timedelta

import numpy as np

from appliance.ipc.server import Server
from appliance.site.schema import REFERENCE_SITE, PlayField, Projector, Sensor
from appliance.storage.site.site_file import site_text
from tests.benchmarks.commands.cost import cost, second_cost
from tests.benchmarks.service import _peak_megabytes
from tests.support.doubles.processes import TAGFLOOR, started, status_when
from tests.support.doubles.projector import projector_double
from tests.support.doubles.screen import x_server
from tests.support.doubles.systemd import Systemd
from tests.support.scenes import record, tag_stage

SEED = 2000
_SCREEN = (1920, 1080)
HALL = REFERENCE_SITE.model_copy(
    update={
        "field": PlayField(size=(27.4, 14.4)),
        "sensors": tuple(
            Sensor(name=f"{column}-{row}", position=(1.8 + 3.4 * column, 1.6 + 2.8 * row, 5.3))
            for column in range(8)
            for row in range(5)
        ),
    }
)


def rows(folder):
    yield from _demos(folder)
    yield from _hours(folder)
    with closing(Systemd(folder)) as systemd:
        yield from _engines(folder, systemd)
        with closing(Server(folder / "engine.sock")):
            yield _displays(folder, systemd)
            yield _venues(folder, systemd)


def _demos(folder):
    def demo(seconds, *options, cost=cost):
        return cost("demo", "--seed", SEED, "--seconds", seconds, "--out", folder / "out", *options)

    small = demo(3, cost=second_cost)
    yield "`demo --out`, 8 players: 3 s; 300 s", small, demo(300)
    yield "`demo --out`, 3 s: 8 players; 80", small, demo(3, "--players", 80)
    (hall := folder / "hall.toml").write_text(site_text(HALL))
    yield "`demo --out`, 3 s: 4 sensors; 40", small, demo(3, "--site", hall)
    followed = [demo(3, "--follow", _tracks(folder, minutes)) for minutes in (1, 100)]
    yield "`demo --follow`, 3 s: of a file of 1 minute; of 100", *followed
    with x_server(_SCREEN) as screen:
        live = ["demo", "--seed", SEED, "--seconds", 2, "--players"]
        costs = [cost(*live, players, environment=screen.environment) for players in (8, 80)]
    yield "`demo` in a window, 2 s: 8 players; 80", *costs


def _tracks(folder, minutes):
    """Eight at a time wander, each under a new id every half minute."""
    t, slot = np.divmod(np.arange(minutes * 60 * 20 * 8), 8)
    t, phases = t / 20, np.random.default_rng(SEED).uniform(0, 7, (2, 8))[:, slot]
    x, y = 3 + 2.5 * np.sin(t * [[0.7], [0.5]] + phases)
    table = np.column_stack([t, t // 30 * 8 + slot, x, y])
    path = folder / "tracks.csv"
    np.savetxt(path, table, "%.2f,%d,%.3f,%.3f", header="t,id,x,y", comments="")
    return path


def _hours(folder):
    sites = []
    for count in (5, 500):
        closed = [str(date.today() + timedelta(days=2 * n)) for n in range(count)]
        sites.append(site := folder / f"hours-{count}.toml")
        site.write_text(f'{site_text(REFERENCE_SITE)}[hours]\nweekdays = "9-17"\nclosed = {closed}')
    for action in ([], ["open"], ["close"], ["auto"]):
        costs = [
            second_cost("hours", *action, "--site", site, "--days", days, "--socket", folder / "no")
            for site, days in zip(sites, (7, 366), strict=True)
        ]
        yield f"`{' '.join(['hours', *action])}`: 7 days, 5 closed dates; 366 and 500", *costs


def _engines(folder, systemd):
    socket, starts, orders = folder / "engine.sock", [], {}
    for name, site, players in (("room", REFERENCE_SITE, 8), ("hall", HALL, 80)):
        recording = record(tag_stage(players, SEED, 0.6, site), folder / name)
        options = ["--recording", recording, "--loop", "--logs", folder / "games"]
        with ExitStack() as stack:
            starts.append(_start(stack, systemd, ["run", *options, "--socket", socket]))
            status_when(socket, lambda now: now["playing"])
            for order in ("pause", "resume", "next", "mode freeze"):
                orders.setdefault(order, []).append(
                    cost("game", *order.split(), "--socket", socket)
                )
    sizes = "4 recorded sensors, 8 players; 40 and 80"
    yield f"`run`, to its first tick: {sizes}", *starts
    for order, costs in orders.items():
        yield f"`game {order}`: {sizes}", *costs


def _displays(folder, systemd):
    starts = []
    with x_server(_SCREEN) as screen:
        for count in (1, 10):
            width, step = _SCREEN[0] // count, 7 / count
            projectors = [
                Projector(
                    corners=[(step * (n + x), y) for x, y in ((0, 6), (1, 6), (1, 0), (0, 0))],
                    viewport=(width * n, 0, width, _SCREEN[1]),
                )
                for n in range(count)
            ]
            text = site_text(REFERENCE_SITE.model_copy(update={"projectors": tuple(projectors)}))
            starts.append(_start_on(text, "display", folder, systemd, screen.environment))
    return "`display`, to its first picture at 1080p: 1 projector; 10", *starts


def _venues(folder, systemd):
    with projector_double() as projector:
        site = f'{site_text(REFERENCE_SITE)}[metrics]\nfile = "{folder}/tagfloor.prom"\n'
        table = f'[[pjlink]]\naddress = "{projector.address}"\n'
        starts = [_start_on(site + table * count, "venue", folder, systemd) for count in (1, 10)]
    return "`venue`, to its first round, with metrics: 1 projector; 10", *starts


def _start_on(text, command, folder, systemd, environment=os.environ):
    (site := folder / "site.toml").write_text(text)
    with ExitStack() as stack:
        arguments = [command, "--site", site, "--socket", folder / "engine.sock"]
        return _start(stack, systemd, arguments, environment)


def _start(stack, systemd, arguments, environment=os.environ):
    """The seconds and the peak memory of its second start, which then runs on."""
    environment = {**environment, **systemd.variables, "NUMBA_DEBUG_CACHE": "1"}
    for is_last in (False, True):
        systemd.heard.clear()
        began = time.monotonic()
        service = stack.enter_context(started([TAGFLOOR, *arguments, "--service"], environment))
        seconds = systemd.wait_for("WATCHDOG=1", 600) - began
        if is_last:
            stack.callback(_stop_uncompiled, service)
        else:
            service.terminate()
            service.communicate()
    return f"{seconds:.2f} s, {_peak_megabytes(service.pid):.0f} MB"


def _stop_uncompiled(service):
    service.terminate()
    assert "[cache] data saved" not in service.communicate()[0], "it compiled on its second start"
