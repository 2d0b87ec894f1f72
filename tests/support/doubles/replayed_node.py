"""`python -m` this with `--ticket FILE`: a real node whose cameras replay a RealSense double's.

It leaves out the SDK, whose software devices take too much processor for sixteen to share one box.
"""

import json
import math
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

from appliance.devices.driver import SensorHealth
from appliance.devices.mailbox import Mailbox, Sender
from appliance.nodes.enrolment import read_ticket
from appliance.nodes.node import Node
from appliance.system.systemd import SystemdService

_RATE = 60


class Replayed:
    def __init__(self, camera):
        self._folder, self._serial = Path(os.environ["REALSENSE_DOUBLE"]), camera.serial
        self._pictures = np.load(self._folder / f"{camera.serial}.npy", mmap_mode="r")
        self.mailbox = Mailbox(self._pictures.shape[1:])
        threading.Thread(target=self._play, daemon=True).start()

    def health(self):
        return SensorHealth("streaming", 0.0)

    def close(self):
        """It ends with the process."""

    def _play(self):
        sender = Sender(self.mailbox.address())
        while True:
            start = json.loads((self._folder / "cameras.json").read_text())[self._serial]["start"]
            number = math.floor((time.time() - start) * _RATE) + 1
            time.sleep(max(start + number / _RATE - time.time(), 0))
            picture = number + 2 if 0 <= number < len(self._pictures) - 2 else number % 2
            sender.send(time.monotonic(), self._pictures[picture])


if __name__ == "__main__":
    Node(read_ticket(Path(sys.argv[-1])), Replayed).run(SystemdService(lambda: False))
