"""Sound cards, through ALSA's own aplay and amixer. Only a sound thread waits for them."""

import fcntl
import os
import re
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DEVICES = Path("/sys/class/sound")

_PLAYER = ("aplay", "--quiet", "--nonblock")
_FORMAT = ("--file-type=raw", "--format=S16_LE", "--channels=2", "--buffer-time=80000")
_PIPE_BYTES = 4096  # the least, since what waits there is heard late
_CONTROLS = ("Master", "PCM", "Speaker", "Headphone", "Front", "Line Out", "IEC958")


def outputs() -> list[str]:
    """Every socket of every card, each HDMI one too, as ALSA names them."""
    found = (re.fullmatch(r"pcmC(\d+)D(\d+)p", path.name) for path in sorted(DEVICES.glob("pcm*")))
    return [f"plughw:{match[1]},{match[2]}" for match in found if match]


class Stream:
    """An aplay process on one device. Whatever goes wrong raises OSError."""

    def __init__(self, device: str, rate: int) -> None:
        command = [*_PLAYER, f"--device={device}", f"--rate={rate}", *_FORMAT]
        self._player = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        assert self._player.stdin
        assert self._player.stderr
        self._pipe, self._complaints, self._said = self._player.stdin, self._player.stderr, b""
        os.set_blocking(self._complaints.fileno(), False)
        fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self.write(np.zeros(_PIPE_BYTES, np.int16))  # which fits only once the device is open

    def write(self, samples: NDArray[np.int16]) -> None:
        self._said = self._complaints.read() or self._said  # or its underruns would fill the pipe
        try:
            self._pipe.write(np.repeat(samples, 2).tobytes())
        except BrokenPipeError:
            complaint = (self._player.communicate()[1] or self._said).decode(errors="replace")
            raise OSError(complaint.strip().rpartition(": ")[2] or "aplay stopped") from None

    def close(self) -> None:
        with self._player:
            self._player.kill()


def unmute(device: str) -> None:
    """The kernel starts a card muted, and the box has no desktop that would turn it up."""
    if card := re.fullmatch(r"(?:plug)?(hw:[^,]+).*", device):
        script = "".join(
            f"sset '{name},{index}' playback {change}\n"
            for name in _CONTROLS
            for index in range(8)  # HDMI has a switch for each socket
            for change in ("unmute", "0dB")
        )
        # It passes over the controls that the card lacks.
        command = ["amixer", f"--device={card[1]}", "--stdin"]
        subprocess.run(command, input=script.encode(), capture_output=True)
