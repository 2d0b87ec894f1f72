"""An X server whose picture can be read."""

import os
import struct
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ImageGrab


@dataclass
class Screen:
    environment: dict
    file: Path
    size: tuple

    def press(self, *keys):
        subprocess.run(["xdotool", "key", *keys], env=self.environment, check=True)

    def resize(self, width, height):
        """As another projector would. It may not outgrow its first size."""
        name = f"{width}x{height}"
        timings = [side + more for side in (width, height) for more in (0, 10, 20, 30)]
        steps = [["--newmode", name, 10, *timings], ["--addmode", "screen", name]]
        for step in [
            *steps * ((width, height) != self.size),
            ["--output", "screen", "--mode", name],
        ]:
            subprocess.run(["xrandr", *map(str, step)], env=self.environment, check=True)

    def picture(self):
        """Blue, green and red. Xvfb keeps its screen as an XWD file."""
        data = self.file.read_bytes()
        header, colours = struct.unpack_from(">I72xI", data)
        pixels = np.frombuffer(data, np.uint8, offset=header + 12 * colours)
        return pixels.reshape(self.size[1], self.size[0], 4)[..., :3]


@contextmanager
def x_server(size, *display):
    with TemporaryDirectory() as folder:
        command = ["Xvfb", *display, "-fbdir", folder, "-screen", "0", f"{size[0]}x{size[1]}x24"]
        with _serving(command) as environment:
            yield Screen(environment, Path(folder) / "Xvfb_screen0", size)


_DUMMY_CARD = """
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
EndSection
Section "Device"
    Identifier "card"
    Driver "dummy"
    VideoRam 64000
EndSection
"""


@dataclass
class Card:
    """Outputs DUMMY0 to DUMMY15, of which only the first has a screen at the start."""

    environment: dict

    def plug(self, name):
        """The driver connects an output once it has had a mode. Asking then stands for udev."""
        steps = [["--addmode", name, "800x600"], ["--output", name, "--mode", "800x600"], []]
        for step in steps:
            subprocess.run(["xrandr", *step], env=self.environment, check=True, capture_output=True)

    def picture(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.environment["DISPLAY"]))


@contextmanager
def x_with_outputs():
    with TemporaryDirectory() as folder:
        (config := Path(folder, "xorg.conf")).write_text(_DUMMY_CARD)
        command = ["/usr/lib/xorg/Xorg", "-config", config, "-logfile", Path(folder, "log")]
        with _serving([*command, "-sharevts", "-novtswitch"]) as environment:
            yield Card(environment)


@contextmanager
def _serving(command):
    command = [*command, "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            name = f":{int(server.stdout.readline())}"
            yield {**os.environ, "DISPLAY": name, "GALLIUM_DRIVER": "llvmpipe"}
        finally:
            server.terminate()
