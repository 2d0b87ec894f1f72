"""Tables of positions as others publish them, turned into the columns of a tracks file."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from appliance.model.errors import UserError
from appliance.storage.files.csv_table import NO_VALUE, cells_of, folded
from appliance.storage.files.text import read_text
from appliance.storage.tables.tracks import MOST_TRACK_BYTES, refuse_other_units

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 0.9144, "ft": 0.3048}
NAMES = ("session", "t", "id", "x", "y", "role", "activity", "team", "units")

_METRES_A_DEGREE = 111_195.0  # of latitude, on a sphere
_MOST_LEADING_LINES = 200
_COMMENTS = "#", "%", "//"
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?", re.I)
_WITH_UNIT = re.compile(
    r"[\W_](cm|mm|yd|yards|ft|feet|px|ms|pct|perc(ent)?)\W*$|%\W*$|^(lon|lat|lng)", re.I
)
_UNIT = re.compile(r"\W*(|s|ms|m|cm|mm|yd|yards|ft|feet|px|frames?)\W*", re.I)
_PAIRS = re.compile(r"(.+?)[\W_]*x"), re.compile(r"x[\W_]*(.+)")


@dataclass(frozen=True)
class Layout:
    """What the options of `tagfloor import` say of a table."""

    columns: Mapping[str, str] = field(default_factory=dict)
    fps: float | None = None
    unit: str | None = None  # one of METRES, or deg
    scale: tuple[float, float] | None = None  # metres in one unit of x and of y
    origin: tuple[float, float] | None = None  # in the table's own unit
    drop_ids: Sequence[str] = ()
    tagger: str | None = None  # the word in the role column that means the tagger

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - set(NAMES):
            raise UserError(
                f"--columns sets {min(unknown)!r}. Choose among {', '.join(NAMES[:-1])}."
            )
        if self.unit not in (None, "deg", *METRES):
            raise UserError(f"--unit is {self.unit!r}. Choose among {', '.join(METRES)} and deg.")
        if self.unit and self.scale:
            raise UserError("--unit and --scale both give the size of a step in x. Give one.")
        if self.fps is not None and not 0 < self.fps < np.inf:
            raise UserError(f"--fps is {self.fps}. Give the frames a second, as in 25.")


def read_published(path: Path, layout: Layout) -> tuple[pd.DataFrame, bool]:
    """The tracks in seconds and metres, and whether the table or the layout said what t is."""
    table = _Table(path)
    columns = {name: table.find(layout.columns.get(name, name)) for name in NAMES}
    # A column that was given another meaning does not also keep that of its name.
    taken = [columns[name] for name in layout.columns]
    columns |= {n: [] for n in NAMES[:5] if n not in layout.columns and columns[n] in taken}
    pairs = {} if columns["x"] else _pairs(table.names)
    for name in dict.fromkeys([*layout.columns, *(["t"] if pairs else ["t", "id", "x", "y"])]):
        if not columns[name]:
            listed = ", ".join(table.names[:30])
            raise UserError(
                f"{path} has no column {layout.columns.get(name, name)!r}. Say which holds {name}, "
                f"as in --columns {name}=NAME. It has: {listed}."
            )
    places = pairs or {"": (columns["x"][0], columns["y"][0])}
    _check_named_units(path, table.title(columns["t"][0]), layout.fps, "--fps")
    for x, _ in places.values():
        _check_named_units(path, table.title(x), layout.unit or layout.scale, "--unit or --scale")
    if layout.unit or layout.scale:
        columns["units"] = []  # it is of the table as it was
    else:
        refuse_other_units(path, table.heading)
    texts = {name: some for name, some in columns.items() if some and name not in ("t", "x", "y")}
    table.read({n for some in texts.values() for n in some} - {columns["t"][0]})
    t, is_clock = _seconds(table, columns["t"], layout.fps)
    if layout.unit in ("cm", "mm"):
        for column in chain(*places.values()):
            table.refuse_thousands(column, 100, "If it is a fraction, give --scale for --unit.")
    shared = {"t": t} | {name: table.texts(some) for name, some in texts.items()}
    parts = [
        pd.DataFrame(shared | {"x": table.numbers(x), "y": table.numbers(y)}).assign(
            **({"id": player} if pairs else {})
        )
        for player, (x, y) in places.items()
    ]
    frame = _without(pd.concat(parts), layout.drop_ids, path)
    if len(frame) and str(frame["id"].iloc[-1]).strip().lower() in (
        "total",
        "sum",
        "mean",
        "average",
    ):
        raise UserError(f"{path} ends with a row of totals, which is no player. Delete it.")
    frame[["x", "y"]] = _metres(frame[["x", "y"]].to_numpy(), layout).round(4) + 0.0
    if layout.tagger is not None:
        frame["role"] = _roles(frame, layout.tagger, path)
    return frame, is_clock or layout.fps is not None


class _Table:
    """Columns are known by their place, since their names may be blank or repeated."""

    def __init__(self, path: Path) -> None:
        self._path, self._text = path, read_text(path, MOST_TRACK_BYTES)
        lines = islice(io.StringIO(self._text[: 1 << 20], None), _MOST_LEADING_LINES)
        self._lines = [line.strip(" \n") for line in lines]
        self._first, self._delimiter = self._find_rows()
        self.heading = "\n".join(self._lines[: self._first])
        width = len(self._cells(self._lines[self._first], self._delimiter))
        self.names = [str(number + 1) for number in range(width)]
        self._units: dict[int, str] = {}
        for line in reversed(self._lines[: self._first]):
            names = self._cells(line.lstrip("#%/ "), self._delimiter)
            is_comment = line.startswith(_COMMENTS) or not self._delimiter
            if any(names) and all(map(_UNIT.fullmatch, names)):  # a row of units, under the header
                self._units = dict(enumerate(names))
            elif sum(map(bool, names)) >= 3 and (len(names) == width or not is_comment):
                self.names = names + [""] * (width - len(names))
                break

    @staticmethod
    def _cells(line: str, delimiter: str) -> list[str]:
        try:
            return cells_of(line if delimiter else " ".join(line.split()), delimiter or " ")
        except csv.Error:
            return []

    def _find_rows(self) -> tuple[int, str]:
        """The first of two lines with as many cells, and numbers in them. "" is any whitespace."""
        filled = [
            (number, line)
            for number, line in enumerate(self._lines)
            if line.strip(",;\t ") and not line.startswith(_COMMENTS)
        ]
        for (number, line), (_, after) in pairwise(filled):
            for delimiter in ("\t", ";", ",", ""):
                both = self._cells(line, delimiter), self._cells(after, delimiter)
                if all(len(one) > 2 and any(map(_NUMBER.fullmatch, one)) for one in both):
                    return number, delimiter
        raise UserError(
            f"{self._path} has no rows of numbers in its first {_MOST_LEADING_LINES} lines. Give a "
            "table whose columns are separated by commas, semicolons, tabs or spaces."
        )

    def title(self, column: int) -> str:
        return f"{self.names[column]} {self._units.get(column, '')}".strip()

    def find(self, wanted: str) -> list[int]:
        """The columns of a name, a number from 1, or several of those joined by +."""
        names = [folded(name) for name in self.names]
        if names.count(name := folded(wanted.strip())) > 1:
            raise UserError(
                f"{self._path} has two columns named {wanted}. Give --columns the number of one."
            )
        if name in names:
            return [names.index(name)]
        if name.isdecimal() and 0 < int(name) <= len(names):
            return [int(name) - 1]
        parts = [self.find(part) for part in name.split("+")] if "+" in name else []
        return [part[0] for part in parts] if all(parts) else []

    def read(self, texts: set[int]) -> None:
        # pandas' own `comment` would also cut a row short at a name such as #7.
        body = self._text.replace("\r\n", "\n").replace("\r", "\n").split("\n", self._first)[-1]
        if any(f"\n{mark}" in body for mark in _COMMENTS):
            body = re.sub(r"\n(#(?!\w)|%|//).*", "\n", body)
        width = len(self.names)
        try:
            frame = pd.read_csv(
                io.StringIO(body),
                sep=self._delimiter or r"\s+",
                names=range(width + 1),
                dtype=dict.fromkeys(texts, object),
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except (pd.errors.ParserError, ValueError) as error:
            cause = str(error).rpartition("error: ")[2].strip()
            raise UserError(
                f"{self._path} is not a table: {cause}, counting from line {self._first + 1}."
            ) from None
        frame.index += self._first + 1  # the line
        self._frame = frame = frame.dropna(how="all")
        # Between spaces, a blank cell would shift the ones after it.
        is_uneven = frame[width].notna() | (frame[width - 1].isna() & (not self._delimiter))
        if is_uneven.any():
            raise UserError(
                f"{self._where(is_uneven)} does not have {width} values. Correct it. With decimal "
                "commas, separate the columns by semicolons."
            )

    def _where(self, is_wrong: pd.Series) -> str:
        return f"{self._path}, line {is_wrong.idxmax()}"

    def refuse(self, is_wrong: pd.Series, column: int, remedy: str) -> None:
        if is_wrong.any():
            value = str(self._frame[column][is_wrong].fillna("").iloc[0])[:40]
            raise UserError(f"{self._where(is_wrong)}: {self.names[column]} is {value!r}. {remedy}")

    def texts(self, columns: Sequence[int]) -> pd.Series:
        first, *rest = (self._frame[n].astype(object).fillna("") for n in columns)
        for part in rest:
            first = first.astype(str) + " " + part.astype(str)
        return first

    def numbers(self, column: int) -> pd.Series:
        cells = self._frame[column]
        if cells.dtype.kind in "if":
            return cells.astype(float)
        cells = cells.fillna("").astype(str).str.strip().str.replace("\N{MINUS SIGN}", "-")
        if cells.str.contains(".", regex=False).any():
            self.refuse(cells.str.contains(","), column, "Use one decimal mark in a column.")
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        is_wrong = numbers.isna() & ~cells.str.lower().isin(NO_VALUE)
        self.refuse(is_wrong, column, "Give a number, or delete the row.")
        return numbers.astype(float)

    def refuse_thousands(self, column: int, most: int, otherwise: str) -> None:
        """Where large numbers are due, fractions that all lie from 1 to `most` are suspect."""
        sizes = self.numbers(column).abs()
        if sizes[has_fraction := sizes % 1 > 0].between(1, most).all():
            self.refuse(has_fraction, column, f"Save it with no thousands separator. {otherwise}")

    def is_clock(self, columns: Sequence[int]) -> bool:
        return any(":" in str(cell) for n in columns for cell in self._frame[n].head(100))


def _pairs(names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Each player's x and y: as in ann_x and ann_y, x1 and y1, or a name and a blank after it."""
    pairs, lowered = {}, [name.lower() for name in names]
    for x, name in enumerate(lowered):
        for pattern, partner in zip(_PAIRS, (name[:-1] + "y", "y" + name[1:]), strict=True):
            if (match := pattern.fullmatch(name)) and partner in lowered:
                pairs[names[x][slice(*match.span(1))]] = x, lowered.index(partner)
    blanks = {
        names[y - 1]: (y - 1, y) for y in range(1, len(names)) if names[y - 1] > names[y] == ""
    }
    # One pair alone is more likely a table with an id column, whose x and y have other names.
    return next((found for found in (pairs, blanks) if len(found) > 1 and "id" not in lowered), {})


def _check_named_units(path: Path, name: str, given: object, option: str) -> None:
    if _WITH_UNIT.search(name) and not given:
        raise UserError(
            f"{name} in {path} is not in seconds or metres, by its name. Give {option}."
        )


def _seconds(table: _Table, columns: list[int], fps: float | None) -> tuple[pd.Series, bool]:
    if not table.is_clock(columns):
        numbers = table.numbers(columns[0])
        table.refuse(numbers.isna(), columns[0], "Fill it in, or delete the row.")
        if fps and fps > 1:
            table.refuse_thousands(columns[0], 1000, "If it is in seconds, leave out --fps.")
        return (numbers / (fps or 1)).round(6), False
    if fps:
        raise UserError("--fps is for frame numbers, and this table has times. Leave it out.")
    codes, words = pd.factorize(cells := table.texts(columns))
    times = pd.Series(words).astype(str).str.strip().str.replace(",", ".")
    if times.str.fullmatch(r"[0-9:.]*").all():  # minutes and seconds, or hours too
        seconds = pd.to_timedelta(
            times.where(times.str.count(":") > 1, "0:" + times), errors="coerce"
        )
    else:
        dates = pd.to_datetime(times, format="ISO8601", utc=True, errors="coerce")
        seconds = dates - dates.min()
    t = pd.Series(seconds.dt.total_seconds().to_numpy()[codes], cells.index)
    table.refuse(t.isna(), columns[0], "Give ISO times, as in 2024-05-31 14:00:00.25.")
    return t.round(6), True


def _without(frame: pd.DataFrame, ids: Sequence[str], path: Path) -> pd.DataFrame:
    present = {word: folded(str(word).strip()) for word in frame["id"].unique()}
    if unknown := [one for one in ids if folded(one) not in present.values()]:
        listed = ", ".join(map(str, islice(present, 30)))
        raise UserError(f"{path} has no id {unknown[0]!r} for --drop-id. It has: {listed}.")
    dropped = [word for word, name in present.items() if name in map(folded, ids)]
    return frame[~frame["id"].isin(dropped)].copy() if dropped else frame


def _metres(xy: np.ndarray, layout: Layout) -> np.ndarray:
    if layout.unit != "deg":
        return np.asarray(
            (xy - (layout.origin or 0)) * (layout.scale or METRES[layout.unit or "m"])
        )
    if (np.abs(xy) > (360, 90)).any():
        raise UserError("With --unit deg, x is the longitude and y the latitude. Check --columns.")
    origin = layout.origin or np.nanmin(xy, axis=0)
    return np.asarray((xy - origin) * _METRES_A_DEGREE * (np.cos(np.radians(origin[1])), 1))


def _roles(frame: pd.DataFrame, tagger: str, path: Path) -> pd.Series:
    """Without a role column, `tagger` is an id."""
    column = "role" if "role" in frame else "id"
    words = {word: folded(str(word).strip()) for word in frame[column].unique()}
    if folded(tagger) not in words.values():
        raise UserError(f"no {column} in {path} is {tagger!r}. Correct --tagger.")
    roles = {word: "tagger" if one == folded(tagger) else "runner" for word, one in words.items()}
    return frame[column].map(roles)
