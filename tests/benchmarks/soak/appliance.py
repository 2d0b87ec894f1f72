"""All of the appliance's processes, on doubles of its devices and a small disk of its own.

Two Kinects are on the box, a third is on one node, and a RealSense is on another.
"""

import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

from appliance.model.sensors import REALSENSE_D455
from appliance.nodes.enrolment import enrol
from appliance.panel.pairings import Pairings
from appliance.perception.background import learn_background
from appliance.site.calibration import Calibration, SensorCalibration
from appliance.storage.site.backgrounds import store_background
from appliance.storage.site.calibration_file import save_calibration
from appliance.storage.site.site_file import site_text
from tests.benchmarks.streams import never_alike
from tests.support.doubles import usb
from tests.support.doubles.dongle import Sensor, Socket, firmware_with, worn
from tests.support.doubles.dumps import codes_of
from tests.support.doubles.nodes import free_port
from tests.support.doubles.processes import TAGFLOOR
from tests.support.doubles.projector import projector_double
from tests.support.doubles.realsense import RealSenses
from tests.support.doubles.screen import x_server
from tests.support.doubles.wall_clock import WallClock
from tests.support.scenes import tag_stage

PLAYERS, KINECTS, REALSENSE = 8, 3, "455"
NODES = ("west", "east")

_SCREEN = (640, 480)
_CHANGES = (
    *({}, {}, {"node": "west"}),
    {"node": "east", "model": REALSENSE_D455.name, "serial": REALSENSE},
)
_SITE = usb.SITE.model_copy(
    update={
        "sensors": tuple(
            one.model_copy(update=change)
            for one, change in zip(usb.SITE.sensors, _CHANGES, strict=True)
        )
    }
)
# The doubles take just as long over these numbers of frames, so the cameras stay in step.
_LOOP_SECONDS, _LOOP_FRAMES = 13.35, (400, 400, 400, 801)


class Appliance:
    def __init__(self, folder, stack):
        self.folder, self.socket = folder, folder / "engine.sock"
        self.disk = stack.enter_context(_disk(folder))
        self.logs = self.disk / "games"
        self.bus, self.realsenses = usb.Bus(folder / "usb"), RealSenses(folder / "realsense")
        self.clock = WallClock(folder)
        self._film()
        self.dongle = stack.enter_context(closing(Socket(folder / "dongle")))
        self.plug_dongle()
        self.projector = stack.enter_context(projector_double(is_instant=True))
        desk = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        desk.bind(("127.0.0.1", 0))
        address = f'address = "127.0.0.1:{desk.getsockname()[1]}"'
        self.panel_port, self.pairings = free_port(), Pairings(folder / "pairings")
        self.bus.site_file.write_text(
            f'{site_text(_SITE)}[gyroscopes]\nenabled = true\nport = "{self.dongle.port}"\n'
            f'[[pjlink]]\naddress = "{self.projector.address}"\n'
            f"[tuio]\n{address}\n[osc]\n{address}\n[augmenta]\n{address}\n"
            f'[panel]\nlisten = "127.0.0.1"\nport = {self.panel_port}\n'
            f'[metrics]\nfile = "{folder}/tagfloor.prom"\n[log]\ntracks = true\n'
        )
        screen = stack.enter_context(x_server(_SCREEN))
        self.commands = self._commands(screen.environment | self.bus.variables)
        self.processes = {}
        stack.callback(self._stop_all)

    def _film(self):
        """A game goes forward and back again, so that nobody jumps."""
        stage = tag_stage(PLAYERS, 2000, _LOOP_SECONDS / 2 + 0.2, _SITE)
        frames, entries = [one for beat in never_alike(stage) for one in beat], {}
        for number, (sensor, count) in enumerate(zip(_SITE.sensors, _LOOP_FRAMES, strict=True)):
            seen = [one.depth for one in frames if one.sensor == number]
            loop = seen[: (count + 3) // 2] + seen[count // 2 - 1 : 0 : -1]
            if number < KINECTS:
                self.bus.show(number, map(codes_of, loop))
            else:
                optics = (*REALSENSE_D455.focal, *REALSENSE_D455.centre)
                start = time.time() - time.monotonic()
                self.realsenses.plug(REALSENSE, loop, optics=optics, start=start)
            room = learn_background(stage.rig.cameras[number], stage.rig.empty_room(number))
            background = store_background(self.bus.folder, room)
            entries[sensor.name] = SensorCalibration(model=sensor.model, background=background)
        self.bus.set(KINECTS, "unplugged")
        save_calibration(self.bus.folder, Calibration(sensors=entries), "background")

    def _commands(self, environment):
        """Each process's arguments and environment, by its name."""
        registry, port = self.folder / "nodes.json", free_port()
        for name in NODES:
            enrol(registry, name, "127.0.0.1", port, self.folder / name)
        engine, site = ["--socket", self.socket], ["--site", self.bus.site_file]
        on_box = {
            "run": [*engine, *site, "--logs", self.logs, "--json"],
            "display": [*engine, *site],
            "venue": [*engine, *site],
            "panel": [*engine, "--pairings", self.folder / "pairings"],
            "relay": [*engine, "--registry", registry],
        }
        box = environment | self.clock.variables
        return {name: ([name, *options], box) for name, options in on_box.items()} | {
            "west": (["node", "--ticket", self.folder / "west"], environment),
            "east": (["node", "--ticket", self.folder / "east"], self.realsenses.environment),
        }

    def plug_dongle(self):
        sensors = {one: Sensor(0xA0 + one, worn(40 * one)) for one in range(PLAYERS)}
        self.firmware = self.dongle.plug(firmware_with(sensors, loss=0.02))

    def start(self, name):
        arguments, environment = self.commands[name]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # As under systemd, where the processor is shared between services and not between threads.
        command = [TAGFLOOR, *arguments]
        process = subprocess.Popen(command, env=environment, start_new_session=True, **pipes)
        if name == "run":  # about its unit's CPUWeight
            Path(f"/proc/{process.pid}/autogroup").write_text("-10")
        self.processes[name] = process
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
