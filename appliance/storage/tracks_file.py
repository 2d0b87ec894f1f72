"""Tracks as CSV: a row per player per instant."""

import csv
import io
import math
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from appliance.errors import UserError
from appliance.scene import Circle
from appliance.storage.text import read_text
from appliance.tracks import Track

COLUMNS = ("t", "id", "x", "y", "vx", "vy", "measured")

Clip = dict[str, NDArray[np.float64]]
"""For each id, rows of t, x and y in order of time."""

_REQUIRED = COLUMNS[:4]
_MOST_BYTES = 256 << 20
_MOST_TITLE_LINES = 20


def track_row(t: float, track: Track | Circle) -> str:
    motion = f"{track.x:.3f},{track.y:.3f},{track.vx:.2f},{track.vy:.2f}"
    return f"{round(t, 6)},{track.id},{motion},{track.measured:d}"


def read_clips(path: Path) -> dict[str, Clip]:
    """Each session's tracks, in the file's order. Without that column there is one, named ""."""
    lines = io.StringIO(read_text(path, _MOST_BYTES), newline=None)
    try:
        header_line, delimiter, names = _find_header(path, lines)
        rows: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for values in reader:
            cells = [value.strip() for value in values]
            if not any(cells):
                continue
            where = f"{path}, line {header_line + reader.line_num}"
            if any(cells[len(names) :]):
                raise UserError(f"{where} has more values than the header has columns.")
            row = dict(zip(names, cells, strict=False))
            numbers = [_number(row.get(name, ""), name, where) for name in ("t", "x", "y")]
            if not row.get("id"):
                raise UserError(f"{where} has no id. Fill it in, or delete the row.")
            rows[row.get("session", "")][row["id"]].append(numbers)
    except csv.Error as error:
        raise UserError(f"{path} is not CSV: {error}.") from None
    if not rows:
        raise UserError(f"{path} has a header but no rows.")
    return {
        session: {player: np.array(sorted(points)) for player, points in players.items()}
        for session, players in rows.items()
    }


def _find_header(path: Path, lines: io.StringIO) -> tuple[int, str, list[str]]:
    for number in range(1, _MOST_TITLE_LINES + 1):
        line = lines.readline()
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if all(names.count(name) == 1 for name in _REQUIRED):
                return number, delimiter, names
    raise UserError(f"{path} has no header that names t, id, x and y, once each. Add one.")


def _number(text: str, name: str, where: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"{where}: {name} is {text!r}. Give a number, or delete the row.")
    return value
