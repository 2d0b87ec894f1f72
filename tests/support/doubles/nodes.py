"""A box and its nodes as real processes, with RealSense doubles on the nodes."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from appliance.ipc.status import read_status
from appliance.nodes.enrolment import enrol
from appliance.storage.site.site_file import site_text
from tests.support.doubles.processes import TAGFLOOR, status_when, wait_for
from tests.support.doubles.realsense import SDK, RealSenses

_CLOCK = Path(__file__).with_name("shifted_clock")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening_ports(pid):
    """Of TCP, and of UDP."""
    held = {Path(os.path.realpath(one)).name for one in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [Path(f"/proc/{pid}/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row.split() for one in tables if one.exists() for row in one.read_text().splitlines()]
    own = [row for row in rows if f"socket:[{row[9]}]" in held and row[3] in ("0A", "07")]
    return [int(row[1].rpartition(":")[2], 16) for row in own]


class Computers(ExitStack):
    """Each node's clock is hours from the box's, and drifts by 100 parts in a million."""

    node_command = (TAGFLOOR, "node")

    def __init__(self, folder, site, address="127.0.0.1", inside=lambda name: []):
        """`inside` gives what to put before a process's command, to run it on another network."""
        super().__init__()
        self.folder, self.site, self.processes, self.clocks = folder, site, {}, {}
        self.socket, self.registry = folder / "engine.sock", folder / "nodes.json"
        self.places = ["--site", folder / "site.toml", "--socket", self.socket]
        self.nodes = list(dict.fromkeys(one.node for one in site.sensors if one.node))
        self.usb = {name: RealSenses(folder / f"usb-{name}") for name in (None, *self.nodes)}
        self._address, self._port, self._inside, self._boots = address, free_port(), inside, 0
        (folder / "site.toml").write_text(site_text(site))
        for name in self.nodes:
            self.enrol(name)

    def enrol(self, name):
        enrol(self.registry, name, self._address, self._port, self.folder / f"{name}.ticket")

    def start(self, name):
        """`engine`, `relay`, or a node, which gets another clock at each start."""
        environment = self.usb[None].environment
        if name == "engine":
            command = [TAGFLOOR, "run", *self.places, "--logs", self.folder / "games"]
        elif name == "relay":
            command = [TAGFLOOR, "relay", "--registry", self.registry, "--socket", self.socket]
        else:
            ticket, self._boots = self.folder / f"{name}.ticket", self._boots + 1
            command = [*self.node_command, "--ticket", ticket]
            self.clocks[name] = self._boots * 7 % 11 * 3600 + 3600, 1e-4 * (-1) ** self._boots
            clock = "{} {}".format(*self.clocks[name])
            environment = self.usb[name].environment
            environment |= {"PYTHONPATH": f"{_CLOCK}:{SDK}", "SHIFTED_CLOCK": clock}
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                [*self._inside(name), *command], env=environment, stdout=log, stderr=log
            )
        self.processes[name] = self.enter_context(process)
        self.callback(process.kill)

    def start_all(self):
        self.start("engine")
        engine = self.processes["engine"]  # which may have to compile
        wait_for(lambda: engine.poll() is not None or read_status(self.socket)["playing"], 300)
        assert engine.poll() is None, (self.folder / "engine.log").read_text()
        for name in ("relay", *self.nodes):
            self.start(name)

    def stop(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def clock_errors(self, status):
        """In seconds, of the relay's map of each node's clock. The status must be fresh."""
        links = (one["link"] for one in status["sensors"].values())
        return [
            abs(link["clock_offset"] - offset - drift * time.monotonic())
            for link in links
            if link and link["clock_offset"]
            for offset, drift in [self.clocks[link["node"]]]
        ]

    def children_of(self, name):
        """Their folders in /proc."""
        lists = Path(f"/proc/{self.processes[name].pid}/task").glob("*/children")
        return [Path("/proc", pid) for one in lists for pid in one.read_text().split()]

    def until(self, seconds=30, **causes):
        """The first status with these causes, by sensor or node, and all other sensors well."""
        wanted = {one.name: causes.get(one.name, causes.get(one.node)) for one in self.site.sensors}

        def is_so(status):
            return "sensors" in status and all(
                one["cause"] == wanted[name] and (one["cause"] or one["state"] == "streaming")
                for name, one in status["sensors"].items()
            )

        return status_when(self.socket, is_so, seconds)
