"""Finding the header, the delimiter and the cells of a table in anyone's layout."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice, pairwise, product
from pathlib import Path

import pandas as pd

from appliance.model.errors import UserError
from appliance.storage.files.csv_table import NO_VALUE, cells_of, folded
from appliance.storage.files.text import read_text
from appliance.storage.tables.tracks import MOST_TRACK_BYTES

_MOST_LEADING_LINES, _LARGEST = 200, 1e19  # a Unix time in nanoseconds is smaller
_COMMENTS = "#", "%", "//"
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?", re.I)
_UNIT = re.compile(r"\W*(|s|ms|m|cm|mm|yd|yards|ft|feet|px|frames?)\W*", re.I)


class LooseTable:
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
            if line[:1] == self._lines[self._first][0] == '"' and len(names) == width - 1:
                names.insert(0, "row")  # R's write.table has no name for its row names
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
        """The first of two lines with numbers. "" is any whitespace, which titles have too."""
        filled = [
            (number, line)
            for number, line in enumerate(self._lines)
            if line.strip(",;\t ") and not line.startswith(_COMMENTS)
        ]
        pairs = [(number, line, after) for (number, line), (_, after) in pairwise(filled)]
        for delimiters in ("\t;,", [""]):
            for (number, *both), delimiter in product(pairs, delimiters):
                rows = (self._cells(line, delimiter) for line in both)
                if all(len(row) > 2 and any(map(_NUMBER.fullmatch, row)) for row in rows):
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
            cell = self._frame[column][is_wrong].iloc[0]
            value = "missing" if pd.isna(cell) else repr(str(cell)[:40])
            raise UserError(f"{self._where(is_wrong)}: {self.names[column]} is {value}. {remedy}")

    def texts(self, columns: Sequence[int]) -> pd.Series:
        first, *rest = (self._frame[n].astype(object).fillna("") for n in columns)
        for part in rest:
            first = first.astype(str) + " " + part.astype(str)
        return first

    def numbers(self, column: int) -> pd.Series:
        cells = self._frame[column]
        numbers = cells.astype(float) if cells.dtype.kind in "if" else self._parsed(column)
        self.refuse(numbers.abs() > _LARGEST, column, "Correct it, or delete the row.")
        return numbers

    def _parsed(self, column: int) -> pd.Series:
        cells = (
            self._frame[column]
            .fillna("")
            .astype(str)
            .str.strip()
            .str.replace("\N{MINUS SIGN}", "-")
        )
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
