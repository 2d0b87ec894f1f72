"""Recognised roles as CSV: a row for each row of the tracks."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from appliance.model.clips import ROLES, Clip
from appliance.storage.files.atomic import replacing
from appliance.storage.files.csv_table import text_cell
from native.arrays import Flags, Floats

_BLOCK_ROWS = 50_000


def write_guesses(path: Path, guesses: Iterable[tuple[Clip, Floats, Flags]]) -> None:
    # Looking cells up is several times as fast as formatting each.
    chances = np.array([f"{n / 10_000:.4f}" for n in range(10_001)], object)
    roles = np.array([f"{role}\n" for role in ROLES], object)
    with replacing(path) as file:
        file.write(b"session,t,id,p_tagger,guess\n")
        for clip, p_tagger, is_tagger in guesses:
            session = text_cell(clip.name)
            frames = np.array([f"{session},{t}" for t in clip.times.tolist()], object)
            ids = np.array([text_cell(player) for player in clip.ids], object)
            for first in range(0, len(clip.t), _BLOCK_ROWS):
                rows = slice(first, first + _BLOCK_ROWS)
                columns = (
                    frames[clip.frame[rows]],
                    ids[clip.player[rows]],
                    chances[np.round(p_tagger[rows] * 10_000).astype(int)],
                    roles[is_tagger[rows].astype(int)],
                )
                file.write("".join(map(",".join, zip(*columns, strict=True))).encode())
