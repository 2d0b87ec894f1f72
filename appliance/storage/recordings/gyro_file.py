"""Worn headings as CSV: a row per sample, on the same clock as the recording's frames."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from appliance.model.errors import UserError
from appliance.model.headings import MOST_SENSORS, HeadingSample
from appliance.storage.files.csv_table import MOST_TITLE_LINES, cells_of, header_in

NAME = "gyroscopes.csv"

_COLUMNS = ("t", "sensor", "heading_radians")
_HEADER = ",".join(_COLUMNS)
_WHOLE_HEADING = re.compile(r",-?\d+\.\d{4}$")
_LONGEST_LINE = 200
_LARGEST = 1e10


def append_samples(folder: Path, samples: Iterable[HeadingSample]) -> None:
    """Add to the recording's file, which is made when there is a first sample."""
    rows = "".join(f"{one.t:.4f},{one.sensor},{one.heading:.4f}\n" for one in samples)
    if not rows:
        return
    with (folder / NAME).open("a") as file:
        file.write(rows if file.tell() else f"{_HEADER}\n{rows}")


def read_samples(folder: Path) -> Iterator[HeadingSample]:
    """The recording's samples in order of time, a line at a time. None if it has no such file."""
    path = folder / NAME
    if not path.exists():
        return
    lines, latest = _lines(path), -math.inf
    delimiter, names = _header(path, lines)
    for number, line in lines:
        if not (sample := _sample(names, cells_of(line, delimiter))):
            raise UserError(
                f"{path}, line {number} is {line!r}. Give seconds, a sensor from 0 to "
                f"{MOST_SENSORS - 1} and a heading in radians, or delete the row."
            )
        if sample.t < latest:
            raise UserError(f"{path}, line {number} goes back in time. Sort the rows by t.")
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


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are whole and hold anything, with their numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            if not line.endswith("\n"):
                if line.strip("\0") and file.read(1).strip("\0"):
                    raise UserError(f"{path}, line {number} is too long to be a sample. Delete it.")
                if _WHOLE_HEADING.search(line):  # an editor dropped the line's end
                    yield number, line
                return  # or else a power cut tore it, which may also leave zeros
            if line.strip(' \t\n,;"'):
                yield number, line.rstrip("\n")


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[str, list[str]]:
    """The delimiter and the columns' names. A title may stand above them."""
    titles = []
    for number, line in islice(lines, MOST_TITLE_LINES):
        if header := header_in(line, _COLUMNS):
            return header
        titles.append(number)
    if titles:
        raise UserError(f"{path}, line {titles[0]} is not the header {_HEADER}. Add it.")
    return ",", []


def _sample(names: list[str], cells: list[str]) -> HeadingSample | None:
    if any(cells[len(names) :]):
        return None
    row = dict(zip(names, cells, strict=False))
    try:
        t, sensor, heading = (float(row[name].replace(",", ".")) for name in _COLUMNS)
    except (ValueError, KeyError):
        return None
    is_sound = sensor in range(MOST_SENSORS) and abs(t) < _LARGEST and abs(heading) < _LARGEST
    return HeadingSample(int(sensor), t, heading) if is_sound else None
