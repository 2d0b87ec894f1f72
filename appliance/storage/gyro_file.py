"""Worn headings as CSV: a row per sample, on the same clock as the recording's frames."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from appliance.errors import UserError
from appliance.headings import MOST_SENSORS, HeadingSample

NAME = "gyroscopes.csv"

_HEADER = b"t,sensor,heading_radians"
_LONGEST_LINE = 200


def append_samples(folder: Path, samples: Iterable[HeadingSample]) -> None:
    """Add to the recording's file, which is made when there is a first sample."""
    rows = "".join(f"{one.t:.4f},{one.sensor},{one.heading:.4f}\n" for one in samples)
    if not rows:
        return
    with (folder / NAME).open("a+b") as file:
        # A torn last line would otherwise run into the first new one.
        whole = file.tell()
        while whole and os.pread(file.fileno(), 1, whole - 1) != b"\n":
            whole -= 1
        file.truncate(whole)
        file.write((b"" if whole else _HEADER + b"\n") + rows.encode())


def read_samples(folder: Path) -> Iterator[HeadingSample]:
    """The recording's samples in order of time, a line at a time. None if it has no such file."""
    path = folder / NAME
    if not path.exists():
        return
    with path.open("rb") as file:
        latest = -math.inf
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            where = f"{path}, line {number}"
            if not line.endswith(b"\n"):
                if line.strip(b"\0") and file.read(1).strip(b"\0"):
                    raise UserError(f"{where} is too long to be a sample. Delete it.")
                return  # torn by a power cut, which may also leave zeros
            if number == 1:
                if line.strip().removeprefix(b"\xef\xbb\xbf") != _HEADER:
                    raise UserError(f"{where} is not the header {_HEADER.decode()}. Add it.")
            elif line.strip():
                sample = _sample(line, where)
                if sample.t < latest:
                    raise UserError(f"{where} goes back in time. Sort the rows by t.")
                latest = sample.t
                yield sample


class RecordedHeadings:
    """A recording's samples, handed out as its clock passes them."""

    def __init__(self, folder: Path) -> None:
        self._samples = read_samples(folder)
        self._next = next(self._samples, None)

    def until(self, t: float) -> list[HeadingSample]:
        due = []
        while self._next and self._next.t <= t:
            due.append(self._next)
            self._next = next(self._samples, None)
        return due


def _sample(line: bytes, where: str) -> HeadingSample:
    try:
        t, sensor, heading = line.split(b",")
        sample = HeadingSample(int(sensor), float(t), float(heading))
        if 0 <= sample.sensor < MOST_SENSORS and all(map(math.isfinite, sample)):
            return sample
    except ValueError:
        pass
    raise UserError(
        f"{where} is {line.decode(errors='replace').strip()!r}. Give a time, a sensor from 0 to "
        f"{MOST_SENSORS - 1} and a heading, or delete the row."
    )
