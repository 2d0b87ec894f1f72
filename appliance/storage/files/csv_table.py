"""CSV as people save it, read into columns."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from appliance.model.errors import UserError
from native.arrays import Floats

if TYPE_CHECKING:
    from _csv import Reader

MOST_TITLE_LINES = 20
_MOST_LINES, _MOST_COLUMNS, _LONGEST_LINE = 15_000_000, 1000, 32 << 10
_BLOCK_ROWS = 500  # so few that they are gone before the garbage collector looks at them
NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})


class HeaderError(UserError):
    """A table lacks a column that it must have."""


class CsvTable:
    """A number is NaN where it has no value. Text is a code for each row, into `words`."""

    def __init__(
        self,
        path: Path,
        text: str,
        required: Sequence[str],
        numbers: set[str],
        texts: set[str],
        skipped: int = 0,
    ) -> None:
        """`skipped` lines of the file lie between this text's header and its rows."""
        self.name, self._data, self._skipped = str(path), text.encode(), skipped
        self._check_lines()
        try:
            self._header_line, self._delimiter, self._names = self._find_header(required)
            self._read(numbers & set(self._names), texts & set(self._names))
        except csv.Error as error:
            raise UserError(f"{path} is not CSV: {error}. Check its quotes.") from None

    def texts(self, name: str) -> NDArray[np.object_]:
        """Each row's text in a column, in one spelling, or blank if there is no such column."""
        if name not in self.words:
            return np.full(self.rows, "", object)
        return np.array(one_spelling(self.words[name]), object).take(self.codes[name])

    @property
    def title(self) -> str:
        """What stands above the header."""
        return "".join(islice(self._lines(), self._header_line - 1))

    def where(self, row: int) -> str:
        return f"{self.name}, line {self.line(row)}"

    def line(self, row: int) -> int:
        return self._find(row)[0]

    def cell(self, row: int, name: str) -> str:
        return dict(zip(self._names, self._find(row)[1], strict=False)).get(name, "").strip()

    def not_a_number(self, row: int, name: str) -> UserError:
        return UserError(
            f"{self.where(row)}: {name} is {self.cell(row, name)[:40]!r}. "
            "Give a number, or delete the row."
        )

    def _check_lines(self) -> None:
        data, ends = self._data, (b"\n", b"\r")
        if max(map(data.count, ends)) > _MOST_LINES:
            raise UserError(f"{self.name} has over {_MOST_LINES:,} lines, the limit. Split it.")
        for start in range(0, len(data) - _LONGEST_LINE, _LONGEST_LINE):
            if all(data.find(end, start, start + _LONGEST_LINE) < 0 for end in ends):
                raise UserError(
                    f"{self.name} has a line of over {_LONGEST_LINE >> 10} kB, the limit. "
                    "Save it as CSV, with a row on each line."
                )

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), encoding="utf-8")

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        for number, line in enumerate(islice(self._lines(), MOST_TITLE_LINES), 1):
            if header := header_in(line, required):
                if len(header[1]) > _MOST_COLUMNS:
                    raise UserError(
                        f"{self.name} has over {_MOST_COLUMNS} columns, the limit. Delete some."
                    )
                return number, *header
        lines = islice(self._lines(), MOST_TITLE_LINES)
        headers = [cells_of(line.lower(), delimiter) for line in lines for delimiter in ",;\t"]
        likeliest = max(headers, key=lambda names: len({*names} & {*required}), default=[])
        wanted = f"{', '.join(required[:-1])} and {required[-1]}"
        faults = [
            f"{name} is {'there twice' if name in likeliest else 'missing'}"
            for name in required
            if likeliest.count(name) != 1
        ]
        raise HeaderError(
            f"{self.name} has no header that names {wanted}, once each: {', '.join(faults)}. "
            "Correct the header."
        )

    def _reader(self) -> "Reader":
        body = islice(self._lines(), self._header_line, None)
        # Unless it is strict, a quote that is left open swallows the rows after it.
        return csv.reader(body, delimiter=self._delimiter, skipinitialspace=True, strict=True)

    def _find(self, row: int) -> tuple[int, list[str]]:
        """A row's line number and cells, read again since only an error needs them."""
        reader = self._reader()
        cells = next(islice(filter(_is_filled, reader), row, None))
        return self._header_line + self._skipped + reader.line_num, cells

    def _blocks(self) -> Iterator[tuple[int, dict[str, tuple[str, ...]]]]:
        rows, width, first = self._reader(), len(self._names), 0
        while block := list(islice(rows, _BLOCK_ROWS)):
            block = [row for row in block if (row and row[0].strip()) or _is_filled(row)]
            if set(map(len, block)) - {width}:
                block = [self._fitted(first + n, row) for n, row in enumerate(block)]
            if block:
                yield first, dict(zip(self._names, zip(*block, strict=True), strict=True))
            first += len(block)

    def _fitted(self, row: int, cells: list[str]) -> list[str]:
        width = len(self._names)
        if _is_filled(cells[width:]):
            raise UserError(
                f"{self.where(row)} has more values than the header has columns. "
                "With decimal commas, separate the columns by semicolons."
            )
        return (cells + [""] * width)[:width]

    def _read(self, numbers: set[str], texts: set[str]) -> None:
        if twice := sorted(name for name in numbers | texts if self._names.count(name) > 1):
            raise UserError(f"{self.name} has two columns named {twice[0]}. Rename one.")
        # These grow in place, where joining blocks would take twice the memory.
        values = {name: bytearray() for name in sorted(numbers)}
        codes = {name: bytearray() for name in texts}
        known = {name: defaultdict[str, int](count().__next__) for name in texts}
        self._marks: dict[str, dict[str, int]] = {name: {} for name in numbers}
        self.rows = 0
        for first, columns in self._blocks():
            for name in values:
                values[name] += self._numbers(first, name, columns[name]).data
            for name in texts:
                codes[name] += np.fromiter(map(known[name].__getitem__, columns[name]), "i4").data
            self.rows = first + len(columns[self._names[0]])
        self.numbers = {name: np.frombuffer(data) for name, data in values.items()}
        self.codes = {name: np.frombuffer(data, "i4") for name, data in codes.items()}
        self.words = {name: [word.strip() for word in known[name]] for name in texts}

    def _numbers(self, first: int, name: str, cells: Sequence[str]) -> Floats:
        joined, marks = "".join(cells), self._marks[name]
        for mark in ".,":
            if mark in joined and mark not in marks:
                marks[mark] = first + next(n for n, cell in enumerate(cells) if mark in cell)
        if len(marks) > 1:
            row = max(marks.values())
            raise UserError(
                f"{self.where(row)}: {name} is {self.cell(row, name)[:40]!r}, and that column has "
                "both points and commas. Use one decimal mark, and no thousands separator."
            )
        if "," in joined:
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            return np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return np.array([self._number(first + n, name, cell) for n, cell in enumerate(cells)])

    def _number(self, row: int, name: str, cell: str) -> float:
        try:
            return float(cell.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            if cell.strip().lower() in NO_VALUE:
                return np.nan
            raise self.not_a_number(row, name) from None


def cells_of(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def header_in(line: str, required: Sequence[str]) -> tuple[str, list[str]] | None:
    """The delimiter and the columns' names, if the line names each required one once."""
    for delimiter in ",;\t":
        names = cells_of(line.lower(), delimiter)
        if all(names.count(name) == 1 for name in required):
            return delimiter, names
    return None


def _is_filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip())


def without_point(word: str) -> str:
    """Whole numbers are often saved as 1.0, or by NumPy as 1.000000e+00."""
    if re.fullmatch(r"[0-9]\.[0-9]{6,20}e\+0[0-9]", word) and float(word).is_integer():
        return str(int(float(word)))
    return re.sub(r"^([0-9]+)[.,]0$", r"\1", word)


def folded(word: str) -> str:
    return without_point(normalize("NFKC", word).casefold())


def one_spelling(words: list[str]) -> list[str]:
    """Words that differ only in letter case or in encoding are one, as it was first written."""
    first: dict[str, str] = {}
    return [first.setdefault(folded(word), word.replace("\xa0", " ")) for word in words]


def text_cell(text: str) -> str:
    """The text as a CSV cell, which a spreadsheet will not take for a formula."""
    if text.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-][0-9.]+", text):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[",;\t\r\n]', text) else text
