"""Tracks as a pandas DataFrame, which is checked just as a tracks file is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from appliance.model.clips import ROLES, Clip
from appliance.model.errors import UserError
from appliance.storage.files.atomic import replacing
from appliance.storage.files.csv_table import NO_VALUE, CsvTable, text_cell
from appliance.storage.tables.tracks import (
    COLUMNS,
    NUMBERS,
    SOURCE,
    STAGED,
    STATED,
    clips_of,
    text_columns,
)
from native.arrays import Indices

_BLOCK_ROWS = 100_000


class FrameTable(CsvTable):
    """A DataFrame as the columns of a tracks file. Errors name a row by its index."""

    def __init__(self, frame: pd.DataFrame, with_roles: bool, name: str, row: str = "row") -> None:
        frame = frame.rename(columns=lambda column: str(column).strip().lower())
        if wrong := [column for column in COLUMNS[:4] if list(frame).count(column) != 1]:
            raise UserError(f"{name} needs one column named {wrong[0]}. Rename or add it.")
        self._frame, self.name, self._row, self.rows = frame, name, row, len(frame)
        self.numbers = {column: self._floats(column) for column in NUMBERS}
        self.codes, self.words = {}, {}
        for column in text_columns(with_roles) & set(frame):
            self.codes[column], words = pd.factorize(frame[column], use_na_sentinel=False)
            self.words[column] = ["" if pd.isna(word) else str(word).strip() for word in words]

    def where(self, row: int) -> str:
        return f"{self.name}, {self._row} {self.line(row)}"

    def line(self, row: int) -> Any:
        return self._frame.index[row]

    def cell(self, row: int, name: str) -> str:
        return "" if pd.isna(value := self._frame[name].iloc[row]) else str(value)

    def _floats(self, name: str) -> np.ndarray:
        column = self._frame[name]
        if column.dtype.kind in "mM":
            raise UserError(f"{name} in {self.name} holds dates or durations. Give plain seconds.")
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        missing = np.flatnonzero(np.isnan(numbers) & column.notna().to_numpy())
        is_blank = column.iloc[missing].astype(str).str.strip().str.lower().isin(NO_VALUE)
        if len(wrong := missing[~is_blank.to_numpy()]):
            raise self.not_a_number(wrong[0], name)
        return numbers


def clips_in(frame: pd.DataFrame, with_roles: bool) -> tuple[list[Clip], Indices]:
    if not isinstance(frame, pd.DataFrame):
        raise UserError("Give the tracks as a DataFrame, such as `read_tracks` returns.")
    return clips_of(FrameTable(frame, with_roles, "the DataFrame"))


def frame_of(clips: Sequence[Clip]) -> pd.DataFrame:
    """Ids and the other texts are strings, and "" where there is none."""

    def joined(name: str) -> np.ndarray:
        blank = -1 if name == "role" else ""
        columns = [(getattr(clip, name), len(clip.t)) for clip in clips]
        return np.concatenate([np.full(n, blank) if a is None else a for a, n in columns])

    def repeated(values: Sequence[str | None]) -> np.ndarray:
        return np.array(values, object).repeat([len(clip.t) for clip in clips])

    x, y = joined("xy").T
    columns = {
        "session": repeated([clip.name for clip in clips]),
        "t": joined("t"),
        "id": np.concatenate([np.array(clip.ids, object)[clip.player] for clip in clips]),
        "x": x,
        "y": y,
    }
    if not any(clip.name for clip in clips):
        del columns["session"]
    for name in ("role", "activity", "team"):
        if any(getattr(clip, name) is not None for clip in clips):
            values = joined(name)
            columns[name] = np.array([*ROLES, ""], object)[values] if name == "role" else values
    if any(sources := [clip.source if clip.source in STAGED else "" for clip in clips]):
        columns[SOURCE] = repeated(sources)
    frame = pd.DataFrame(columns)
    return frame.assign(units=STATED) if any(clip.has_stated_units for clip in clips) else frame


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """Each distinct value is formatted once, which is several times as fast as `to_csv`."""
    columns = []
    for name in frame:
        codes, values = pd.factorize(frame[name], use_na_sentinel=False)
        cell = repr if name in NUMBERS else text_cell
        columns.append(np.array([*map(cell, values.tolist())], object)[codes])
    with replacing(path) as file:
        file.write(f"{','.join(frame.columns)}\n".encode())
        for first in range(0, len(frame), _BLOCK_ROWS):
            block = (column[first : first + _BLOCK_ROWS] for column in columns)
            file.write("\n".join([*map(",".join, zip(*block, strict=True)), ""]).encode())
