"""The test's side of realsense_sdk/: RealSense cameras, what they see, and what goes wrong."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from appliance.model.sensors import REALSENSE_D455

SDK = Path(__file__).with_name("realsense_sdk")
OPTICS = (431.25, 429.5, 420.75, 241.5)


class RealSenses:
    def __init__(self, folder):
        self.folder, self._cameras = folder, {}
        folder.mkdir(parents=True)
        self.variables = {"REALSENSE_DOUBLE": str(folder), "PYTHONPATH": str(SDK)}
        self._save()

    @property
    def environment(self):
        return {**os.environ, **self.variables}

    def plug(self, serial, pictures, **about):
        """The pictures, or a file of them, are shown in a loop, at the highest of its rates.

        With `once`, the first two alternate, except while the others are shown from `start`.
        """
        if isinstance(pictures, Path):
            (self.folder / f"{serial}.npy").symlink_to(pictures)
        else:
            np.save(self.folder / f"{serial}.npy", np.asarray(pictures, np.uint16))
        usual = {"product": "0B5C", "usb": "3.2", "unit": 0.001, "rates": [30, 60], "fault": None}
        self._cameras[serial] = {**usual, "optics": OPTICS, "start": time.time(), **about}
        self._save()

    def set(self, serial, **about):
        """`fault` is None, unplugged, stalled, frozen, or narrow for a link that loses frames."""
        self._cameras[serial] |= about
        self._save()

    def play_back(self, serial):
        """From now on the SDK lists a file of the pictures, and plays it once at each open."""
        script = f"import pyrealsense2; pyrealsense2.record_double({serial!r})"
        environment = {**self.environment, "HOME": os.devnull}
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)

    def _save(self):
        draft = self.folder / "draft"
        draft.write_text(json.dumps(self._cameras))
        draft.replace(self.folder / "cameras.json")


def floors(units, count=3):
    """A flat floor that is one unit farther in each picture."""
    return [np.full(REALSENSE_D455.shape, units + number, np.uint16) for number in range(count)]
