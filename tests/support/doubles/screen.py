"""An X server whose picture can be read."""

import os
import struct
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np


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
        command = [
            "Xvfb",
            *display,
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-fbdir",
            folder,
        ]
        command += ["-screen", "0", f"{size[0]}x{size[1]}x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                name = f":{int(server.stdout.readline())}"
                environment = {**os.environ, "DISPLAY": name, "GALLIUM_DRIVER": "llvmpipe"}
                yield Screen(environment, Path(folder) / "Xvfb_screen0", size)
            finally:
                server.terminate()
