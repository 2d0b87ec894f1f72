"""All of the appliance's processes, on doubles of its devices and a small disk of its own."""

import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager

from tests.benchmarks.streams import never_alike
from tests.support.doubles.dongle import Sensor, Socket, firmware_with, worn
from tests.support.doubles.processes import TAGFLOOR
from tests.support.doubles.projector import projector_double
from tests.support.doubles.screen import x_server
from tests.support.doubles.usb import Bus
from tests.support.doubles.wall_clock import WallClock
from tests.support.scenes import tag_stage

PLAYERS = 8
_SCREEN = (1024, 768)


class Appliance:
    def __init__(self, folder, stack):
        self.folder, self.socket = folder, folder / "engine.sock"
        self.disk = stack.enter_context(_disk(folder))
        self.logs = self.disk / "games"
        self.bus, self.clock = Bus(folder / "usb"), WallClock(folder)
        rounds = list(never_alike(tag_stage(PLAYERS, seed=2000, seconds=6)))
        self.bus.show_rounds(rounds + rounds[-2:0:-1])  # back again, so that nobody jumps
        self.dongle = stack.enter_context(closing(Socket(folder / "dongle")))
        self.plug_dongle()
        self.projector = stack.enter_context(projector_double(is_instant=True))
        tuio = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        tuio.bind(("127.0.0.1", 0))
        with self.bus.site_file.open("a") as site:
            site.write(
                f'[gyroscopes]\nenabled = true\nport = "{self.dongle.port}"\n'
                f'[[pjlink]]\naddress = "{self.projector.address}"\n'
                f'[tuio]\naddress = "127.0.0.1:{tuio.getsockname()[1]}"\n'
                f'[metrics]\nfile = "{folder}/tagfloor.prom"\n[log]\ntracks = true\n'
            )
        screen = stack.enter_context(x_server(_SCREEN))
        self._environment = screen.environment | self.bus.variables | self.clock.variables
        self.processes = {}
        stack.callback(self._stop_all)

    def plug_dongle(self):
        sensors = {one: Sensor(0xA0 + one, worn(40 * one)) for one in range(PLAYERS)}
        self.firmware = self.dongle.plug(firmware_with(sensors, loss=0.02))

    def start(self, name):
        command = [TAGFLOOR, name, "--site", self.bus.site_file, "--socket", self.socket]
        if name == "run":
            command = [*command, "--logs", self.logs, "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.processes[name] = process = subprocess.Popen(command, env=self._environment, **pipes)
        with (self.folder / "messages").open("a") as messages, process.stderr:
            subprocess.Popen(["cat"], stdin=process.stderr, stdout=messages)

    def restart(self, name, seconds):
        """As its unit would, after a crash."""
        with self.processes[name] as process:
            process.kill()
        time.sleep(seconds)
        self.start(name)

    def _stop_all(self):
        for process in self.processes.values():
            with process:
                process.kill()


@contextmanager
def _disk(folder):
    image, disk = folder / "disk.ext4", folder / "disk"
    disk.mkdir()
    image.touch()
    os.truncate(image, 400 << 20)
    subprocess.run(["mkfs.ext4", "-q", "-b", "4096", "-m", "0", image], check=True)
    subprocess.run(["mount", "-o", "loop", image, disk], check=True)
    try:
        yield disk
    finally:
        subprocess.run(["umount", disk], check=True)
