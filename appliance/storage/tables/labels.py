"""Activities as CSV: spans that people write, and the instants that a model labels."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from appliance.model.clips import Clip
from appliance.model.errors import UserError
from appliance.storage.files.atomic import replacing
from appliance.storage.files.csv_table import CsvTable, folded, text_cell
from appliance.storage.files.text import read_text
from native.arrays import Floats, Indices

SPAN_COLUMNS = ("start", "end", "activity")

_MOST_BYTES = 16 << 20

logger = logging.getLogger(__name__)

Labelled = tuple[str, Floats, NDArray[np.object_]]
"""A session's name, its times, and the activity at each."""


def with_labels(clips: Sequence[Clip], path: Path) -> list[Clip]:
    """The clips with the activities of a start,end,activity file in place of their own."""
    text = read_text(path, _MOST_BYTES)
    table = CsvTable(path, text, SPAN_COLUMNS, {"start", "end"}, {"activity", "session"})
    _check_spans(table)
    activities, spans = table.texts("activity"), _spans(table, clips, path)
    labelled = [
        replace(clip, activity=_held(table, activities, rows, clip.times)[clip.frame])
        for clip, rows in zip(clips, spans, strict=True)
    ]
    if not any(clip.activity is not None and clip.activity.any() for clip in labelled):
        raise UserError(
            f"No span in {path} gives an activity to an instant of the tracks, which start at "
            f"t = {clips[0].t[0]}. Name each activity, and use the tracks' seconds and sessions."
        )
    return labelled


def write_labels(path: Path, sessions: Iterable[Labelled]) -> None:
    with replacing(path) as file:
        file.write(b"session,t,activity\n")
        for name, times, activities in sessions:
            cells = {word: text_cell(word) for word in {name, *activities}}
            instants = zip(times.tolist(), activities, strict=True)
            file.write("".join(f"{cells[name]},{t},{cells[one]}\n" for t, one in instants).encode())


def _check_spans(table: CsvTable) -> None:
    for name in ("start", "end"):
        if len(wrong := np.flatnonzero(~np.isfinite(table.numbers[name]))):
            raise table.not_a_number(wrong[0], name)
    if len(wrong := np.flatnonzero(table.numbers["end"] < table.numbers["start"])):
        raise UserError(f"{table.where(wrong[0])} ends before it starts. Give both in seconds.")


def _spans(table: CsvTable, clips: Sequence[Clip], path: Path) -> list[Indices]:
    """For each clip, the rows that may hold some of it, in order of time."""
    order = np.lexsort((table.numbers["end"], table.numbers["start"]))
    if not any(table.words.get("session", ())):
        by_start = sorted(clips, key=lambda clip: clip.t[0])
        if any(a.t[-1] >= b.t[0] for a, b in pairwise(by_start)):
            raise UserError(
                f"The tracks have sessions that share times, and {path} does not say which it "
                "means. Give it a session column."
            )
        return [order] * len(clips)
    sessions, rows = table.texts("session"), defaultdict(list)
    if len(blank := np.flatnonzero(sessions == "")):
        raise UserError(f"{table.where(blank[0])} has no session. Fill it in, or delete the row.")
    for row in order.tolist():
        rows[folded(sessions[row])].append(row)
    if unknown := sorted(rows.keys() - {folded(clip.name) for clip in clips}):
        names = ", ".join(sessions[rows[name][0]] for name in unknown[:10])
        logger.warning("%s: the tracks have no session %s", path, names)
    return [np.array(rows[folded(clip.name)], np.intp) for clip in clips]


def _held(
    table: CsvTable, activities: NDArray[np.object_], rows: Indices, times: Floats
) -> NDArray[np.object_]:
    """A span holds both its ends, but gives way to one that starts where it ends."""
    start, end, names = table.numbers["start"][rows], table.numbers["end"][rows], activities[rows]
    reach = np.maximum.accumulate(end)
    if len(clashes := np.flatnonzero((start[1:] < reach[:-1]) & (names[1:] != names[:-1]))):
        later = clashes[0] + 1
        raise UserError(
            f"{table.where(rows[later])} overlaps line {table.line(rows[end[:later].argmax()])}, "
            "with another activity. End each span by the time that the next starts."
        )
    begun = np.searchsorted(start, times, "right")
    return np.append("", names)[begun * (times <= np.append(-np.inf, reach)[begun])]
