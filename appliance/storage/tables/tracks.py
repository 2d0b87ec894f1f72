"""Tracks as CSV: a row per player per instant."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from appliance.model.clips import ROLES, UNKNOWN, Clip
from appliance.model.errors import UserError
from appliance.model.scene import Circle
from appliance.model.tracks import Track
from appliance.storage.files.csv_table import (
    NO_VALUE,
    CsvTable,
    HeaderError,
    one_spelling,
    without_point,
)
from appliance.storage.files.text import read_text
from native.arrays import Flags, Floats, Indices

COLUMNS = ("t", "id", "x", "y", "vx", "vy", "measured")
NUMBERS = ("t", "x", "y")
STATED = "s m"  # in a `units` column, which vouches for tracks whose units would be in doubt
SOURCE = "tagfloor_source"  # a column that keeps what a log said of itself, if it is one of these
STAGED = ("simulation", "recording")

MOST_TRACK_BYTES = 256 << 20
_MOST_SESSIONS = 20_000
_SAME_INSTANT = 1e-7  # seconds, so that 0.1 + 0.2 is 0.3
_LARGEST = {"t": 1e11, "x": 1e7, "y": 1e7}  # room for a Unix time, and for a map's metres
_OTHER_UNITS = (
    r"(feet|ft|yards?|yds?|inches|[cm]m|(centi|milli)met(re|er)s|pixels|px|per ?cents?)\b"
)
_UNIT_IN_CELL = re.compile(rf"\b{_OTHER_UNITS}", re.I)
_UNIT_IN_TITLE = re.compile(
    rf"\b(x|y|coord\w*|positions?|tracks|units?)(\W+are)?(\W+in)?\W+{_OTHER_UNITS}", re.I
)


class UnknownRole(UserError):
    """A word in the role column that is not tag's."""


class OtherRoles(UnknownRole):
    """A role column with none of tag's words, which is another sport's."""


def refuse_other_units(path: object, title: str = "", cells: Iterable[str] = ()) -> None:
    """Believes what stands above a table, or in its `units` column."""
    for match in filter(None, (_UNIT_IN_TITLE.search(title), *map(_UNIT_IN_CELL.search, cells))):
        raise UserError(
            f"{path} says {match[0]!r}, so x and y may not be in metres. Use `tagfloor import` "
            "with --unit or --scale."
        )


def track_row(t: float, track: Track | Circle) -> str:
    motion = f"{track.x:.3f},{track.y:.3f},{track.vx:.2f},{track.vy:.2f}"
    return f"{round(t, 6)},{track.id},{motion},{track.measured:d}"


def read_clips(path: Path, with_roles: bool = False) -> list[Clip]:
    """Each session's tracks, in the file's order. Without that column there is one, named ""."""
    return parse_clips(path, read_text(path, MOST_TRACK_BYTES), with_roles)


def text_columns(with_roles: bool) -> set[str]:
    """Roles are read only on request, since another sport's file has roles of its own."""
    always = {"id", "session", "activity", "team", "units", SOURCE}
    return always | {"role"} if with_roles else always


def parse_clips(path: Path, text: str, with_roles: bool, skipped: int = 0) -> list[Clip]:
    try:
        table = CsvTable(path, text, COLUMNS[:4], set(NUMBERS), text_columns(with_roles), skipped)
    except HeaderError as error:
        raise UserError(f"{error} For other layouts, use `tagfloor import --columns`.") from None
    refuse_other_units(path, table.title)
    del text
    return clips_of(table)[0]


def clips_of(table: CsvTable) -> tuple[list[Clip], Indices]:
    """The clips, and each row's place among their rows laid end to end, or -1 for a gap."""
    path = table.name
    refuse_other_units(path, cells=table.words.get("units", ()))
    rows = _sightings(table)
    if not len(rows):
        raise UserError(f"{path} has no rows with a position. Fill in x and y.")
    t = _instants(table.numbers["t"], rows)
    xy = np.column_stack([table.numbers["x"], table.numbers["y"]])
    words = one_spelling(
        [without_point(normalize("NFC", word).strip("\0")) for word in table.words["id"]]
    )
    ids = sorted(set(words), key=_naturally)
    player = _filled(table, "id", words, ids, rows)
    names, session = _sessions(table, rows)
    if len(names) > _MOST_SESSIONS:
        raise UserError(
            f"{path} has {len(names):,} sessions, and the limit is {_MOST_SESSIONS:,}. "
            "Check the session column, or split the file."
        )
    role = _roles(table)
    activity, team = _labels(table, "activity"), _labels(table, "team")
    sources = _labels(table, SOURCE)
    rows = rows[np.lexsort((player[rows], t[rows], session[rows]))]
    is_first = _once_each(table, rows, [session, t, player], [*xy.T, role, activity, team])
    places = np.full(table.rows, -1)
    places[rows], rows = np.cumsum(is_first) - 1, rows[is_first]
    clips = []
    for part in np.split(rows, np.flatnonzero(np.diff(session[rows])) + 1):
        present = np.unique(player[part])
        clip = Clip(
            names[session[part[0]]],
            tuple(ids[n] for n in present),
            t[part],
            np.searchsorted(present, player[part]),
            xy[part],
            role=None if role is None else role[part],
            activity=None if activity is None else activity[part],
            team=None if team is None else team[part],
            has_stated_units=STATED in table.words.get("units", ()),
            source=sources[part[0]] if sources is not None and sources[part[0]] in STAGED else None,
        )
        clips.append(clip)
    return clips, places


def _sightings(table: CsvTable) -> Indices:
    """A row with neither x nor y is a gap in a track."""
    seen = ~(np.isnan(table.numbers["x"]) & np.isnan(table.numbers["y"]))
    for name, largest in _LARGEST.items():
        wrong = seen & ~(np.abs(table.numbers[name]) < largest)
        if wrong.any():
            row = int(wrong.argmax())
            if np.isfinite(table.numbers[name][row]):
                value = f"{name} is {table.cell(row, name)[:40]}"
                raise UserError(f"{table.where(row)}: {value}. Give seconds and metres.")
            raise table.not_a_number(row, name)
    return np.flatnonzero(seen)


def _instants(t: Floats, rows: Indices) -> Floats:
    """Times that differ only by a program's rounding are one."""
    times = np.unique(t[rows])
    times = times[np.diff(times, prepend=-np.inf) > _SAME_INSTANT]
    return times[np.searchsorted(times, t, "right") - 1]


def _naturally(word: str) -> tuple[list[str], str]:
    return [part.zfill(20) for part in re.split(r"([0-9]+)", word)], word


def _filled(
    table: CsvTable, name: str, words: list[str], order: list[str], rows: Indices
) -> Indices:
    """The column as indices into `order`. None of these rows may be blank."""
    index = {word: n for n, word in enumerate(order)}
    codes: Indices = np.array([index[word] for word in words])[table.codes[name]]
    if len(blank := rows[codes[rows] == index.get("", -1)]):
        raise UserError(f"{table.where(blank[0])} has no {name}. Fill it in, or delete the row.")
    return codes


def _sessions(table: CsvTable, rows: Indices) -> tuple[list[str], Indices]:
    if not any(table.words.get("session", ())):
        return [""], np.zeros(table.rows, np.intp)
    words = one_spelling(table.words["session"])
    names = list(dict.fromkeys(words))
    return names, _filled(table, "session", words, names, rows)


def _roles(table: CsvTable) -> NDArray[np.int8] | None:
    known = dict.fromkeys(NO_VALUE, UNKNOWN) | {role: n for n, role in enumerate(ROLES)}
    words = [word.lower() for word in table.words.get("role", ())]
    for code, word in enumerate(words):
        if word not in known:
            row = int((table.codes["role"] == code).argmax())
            raise (OtherRoles if set(words).isdisjoint(ROLES) else UnknownRole)(
                f"{table.where(row)}: role is {table.cell(row, 'role')[:40]!r}. "
                "Write tagger or runner, or leave it blank."
            )
    if all(word in NO_VALUE for word in words):
        return None
    if "tagger" in words and "runner" not in words and not set(words).isdisjoint(NO_VALUE):
        row = int(np.isin(np.array(words), list(NO_VALUE)).take(table.codes["role"]).argmax())
        raise UserError(
            f"{table.where(row)} has no role, and no row says runner. A blank is not scored, so "
            "write runner for the runners, or delete the column."
        )
    return np.array([known[word] for word in words], np.int8).take(table.codes["role"])


def _labels(table: CsvTable, name: str) -> NDArray[np.object_] | None:
    return table.texts(name) if any(table.words.get(name, ())) else None


def _once_each(
    table: CsvTable,
    rows: Indices,
    keys: list[NDArray[np.generic]],
    values: list[NDArray[np.generic] | None],
) -> Flags:
    """Which rows repeat no other. One that contradicts another is refused."""
    same = np.all([key[rows[1:]] == key[rows[:-1]] for key in keys], axis=0)
    earlier, later = rows[:-1][same], rows[1:][same]
    differs = np.any([a[earlier] != a[later] for a in values if a is not None], axis=0)
    if differs.any():
        row, other = later[differs][0], earlier[differs][0]
        raise UserError(
            f"{table.where(row)} and line {table.line(other)} disagree about id "
            f"{table.cell(row, 'id')[:40]} at t = {table.cell(row, 't')}. Delete one, give t more "
            "decimals, or tell clips apart by a session column (`import --columns session=NAME`)."
        )
    return np.append(True, ~same)
