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

    def picture(self):
        """Blue, green and red. Xvfb keeps its screen as an XWD file."""
        data = self.file.read_bytes()
        header, colours = struct.unpack_from(">I72xI", data)
        pixels = np.frombuffer(data, np.uint8, offset=header + 12 * colours)
        return pixels.reshape(self.size[1], self.size[0], 4)[..., :3]


@contextmanager
def x_server(size):
    with TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", folder]
        command += ["-screen", "0", f"{size[0]}x{size[1]}x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                display = f":{int(server.stdout.readline())}"
                environment = {**os.environ, "DISPLAY": display, "GALLIUM_DRIVER": "llvmpipe"}
                yield Screen(environment, Path(folder) / "Xvfb_screen0", size)
            finally:
                server.terminate()
