"""`setup` in a real terminal and in real time, against the running engine and display."""

import os
import pty
import select
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from appliance.nodes.enrolment import enrol
from tests.support.doubles.live_hall import live
from tests.support.doubles.nodes import free_port
from tests.support.doubles.processes import TAGFLOOR, codes, started, status_when, tagfloor
from tests.support.doubles.screen import x_server
from tests.support.doubles.usb import Bus
from tests.support.halls import TWO_SENSORS, SimulatedHall
from tests.support.installer import changed

SCREEN = (800, 450)


def on_a_node(folder, bus, socket, stack):
    """The node has the Kinects. Returns the environment of the box, which has none."""
    registry, ticket, empty = folder / "nodes.json", folder / "ticket", Bus(folder / "own usb")
    for camera in range(4):
        empty.set(camera, "unplugged")
    enrol(registry, "south", "127.0.0.1", free_port(), ticket)
    relay = [TAGFLOOR, "relay", "--registry", registry, "--socket", socket]
    stack.enter_context(started(relay, empty.environment))
    stack.enter_context(started([TAGFLOOR, "node", "--ticket", ticket], bus.environment))
    return empty.environment


@contextmanager
def playground(folder, hall):
    """The services come up on a site file with no serials, as after `plan`."""
    bus, socket = Bus(folder / "usb"), folder / "engine.sock"
    options = ["--site", hall.site_file, "--socket", socket]
    with ExitStack() as stack:
        screen = stack.enter_context(x_server(SCREEN))
        stack.enter_context(live(hall, bus, screen, socket))
        environment = bus.environment
        if hall.guess.sensors[0].node:
            environment = on_a_node(folder, bus, socket, stack)
        engine = [TAGFLOOR, "run", "--service", "--logs", folder / "games", *options]
        stack.enter_context(started(engine, environment))
        stack.enter_context(
            started([TAGFLOOR, "display", "--service", *options], screen.environment)
        )
        status_when(socket, lambda now: now["display"] and now["display"]["size"], 300)
        yield options, environment, socket


def in_terminal(arguments, environment, answers):
    """Types the next answer at each question. Returns the exit status and all that was shown."""
    terminal, theirs = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown, answers = "", list(answers)
    with subprocess.Popen([TAGFLOOR, *map(str, arguments)], env=environment, **ends) as process:
        try:
            while process.poll() is None or select.select([terminal], [], [], 0)[0]:
                if select.select([terminal], [], [], 0.2)[0]:
                    shown += os.read(terminal, 4096).decode()
                    if shown.endswith("[Y/n]: "):
                        os.write(terminal, f"{answers.pop(0) if answers else 'n'}\n".encode())
        finally:
            process.kill()
    return process.returncode, shown


@pytest.mark.parametrize("node", [None, "south"])
def test_setup_commissions_a_playground_in_two_sittings(tmp_path, node):
    sensors = tuple(changed(sensor, node=node) for sensor in TWO_SENSORS.sensors)
    hall = SimulatedHall(tmp_path / "site", 7, changed(TWO_SENSORS, sensors=sensors))
    with playground(tmp_path, hall) as (options, environment, socket):
        assert "not-named" in codes(
            status_when(socket, lambda now: "starting" not in codes(now), 300)
        )
        setup = ["setup", "--seconds", 20, "--out", tmp_path / "handover", *options]

        status, shown = in_terminal(setup, environment, ["", "", "n"])
        assert status == 1, shown
        assert "goes on from here" in shown
        assert [sensor.serial for sensor in hall.site.sensors] == hall.serials

        status, shown = in_terminal(setup, environment, ["", ""])
        assert "Done: background" in shown
        assert "ACCEPTED: the playground is ready" in shown, shown
        assert all(len(line) <= 80 for line in shown.splitlines() if str(tmp_path) not in line)
        assert status == 0
        now = status_when(socket, lambda now: now["playing"] and not codes(now))
        assert "not-calibrated" not in [fault["code"] for fault in now["faults"]]

        tagfloor("record", tmp_path / "recording", "--seconds", 0.5, *options[2:])
        assert (tmp_path / "recording/calibration.json").exists()

        hall.bump(1, (2, 0, 0))
        now = status_when(socket, lambda now: "sensor-moved" in codes(now))
        moved = [fault["sensor"] for fault in now["faults"] if fault["code"] == "sensor-moved"]
        assert moved == ["south-east"]
    hall.bump(1, (-2, 0, 0))
    assert hall.seam_errors().max() < 0.03
    assert hall.circle_errors(4).max() < 0.06
