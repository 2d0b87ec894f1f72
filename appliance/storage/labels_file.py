"""Activities as CSV: spans that people write, and the instants that a model labels."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from appliance.clips import Clip
from appliance.errors import UserError
from appliance.storage.atomic import replacing
from appliance.storage.table import Table
from appliance.storage.text import read_text

_MOST_BYTES = 16 << 20

Labelled = tuple[str, NDArray[np.float64], NDArray[np.object_]]
"""A session's name, its times, and the activity at each."""


def with_labels(clips: Sequence[Clip], path: Path) -> list[Clip]:
    """The clips with the activities of a start,end,activity file in place of their own."""
    text = read_text(path, _MOST_BYTES)
    table = Table(
        path, text, ("start", "end", "activity"), {"start", "end"}, {"activity", "session"}
    )
    _check_spans(table)
    first: dict[str, str] = {}
    words = [first.setdefault(word.casefold(), word) for word in table.words["activity"]]
    activities, sessions = (
        np.array(words, object)[table.codes["activity"]],
        _sessions(table, clips, path),
    )
    labelled = [
        replace(
            clip,
            activity=_activities(table, activities, np.isin(sessions, ["", clip.name]), clip)[
                clip.frame
            ],
        )
        for clip in clips
    ]
    if not any(clip.activity is not None and clip.activity.any() for clip in labelled):
        raise UserError(
            f"No span in {path} holds an instant of the tracks, which start at t = "
            f"{clips[0].t[0]}. Give start and end in seconds, on the tracks' own clock."
        )
    return labelled


def write_labels(path: Path, sessions: Iterable[Labelled]) -> None:
    with replacing(path) as file:
        file.write(b"session,t,activity\n")
        for name, times, activities in sessions:
            text = io.StringIO()
            rows = ((name, t, one) for t, one in zip(times.tolist(), activities, strict=True))
            csv.writer(text, lineterminator="\n").writerows(rows)
            file.write(text.getvalue().encode())


def _check_spans(table: Table) -> None:
    for name in ("start", "end"):
        if len(wrong := np.flatnonzero(~np.isfinite(table.numbers[name]))):
            raise table.not_a_number(wrong[0], name)
    if len(wrong := np.flatnonzero(table.numbers["end"] < table.numbers["start"])):
        raise UserError(f"{table.where(wrong[0])} ends before it starts. Give both in seconds.")


def _sessions(table: Table, clips: Sequence[Clip], path: Path) -> NDArray[np.object_]:
    if not any(table.words.get("session", ())):
        by_start = sorted(clips, key=lambda clip: clip.t[0])
        if any(a.t[-1] >= b.t[0] for a, b in pairwise(by_start)):
            raise UserError(
                f"The tracks have sessions that share times, and {path} does not say which it "
                "means. Give it a session column."
            )
        return np.full(table.rows, "", object)
    sessions: NDArray[np.object_] = np.array(table.words["session"], object)[table.codes["session"]]
    names = {clip.name for clip in clips}
    for row, session in enumerate(sessions):
        if session not in names:
            raise UserError(
                f"{table.where(row)}: the tracks have no session {session[:40]!r}. "
                "Correct it, or delete the row."
            )
    return sessions


def _activities(
    table: Table, activities: NDArray[np.object_], is_own: NDArray[np.bool_], clip: Clip
) -> NDArray[np.object_]:
    """A span holds both its ends, but gives way to one that starts where it ends."""
    start, end = table.numbers["start"], table.numbers["end"]
    rows, latest = np.flatnonzero(is_own), None
    labels = np.full(len(clip.times), "", object)
    for row in rows[np.lexsort((end[rows], start[rows]))]:
        if (
            latest is not None
            and start[row] < end[latest]
            and activities[row] != activities[latest]
        ):
            raise UserError(
                f"{table.where(row)} overlaps line {table.line(latest)}, with another activity. "
                "End each span by the time that the next starts."
            )
        held = (
            np.searchsorted(clip.times, start[row]),
            np.searchsorted(clip.times, end[row], "right"),
        )
        labels[slice(*held)] = activities[row]
        latest = row if latest is None or end[row] > end[latest] else latest
    return labels
