"""One sensor's frames on disk: a folder of images named after their times, or a dump."""

import math
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from appliance.model.errors import UserError
from appliance.storage.images.fakenect import dump_entries, is_dump

MOST_FRAMES = 3_000_000  # 27 hours of a Kinect, which fill 300 GB


class FrameList:
    """In order of time. It keeps names, since a path takes five times their memory."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(
                f"{folder} is missing. A recording has a folder for each sensor of its site."
            )
        self.folder = folder
        times, names = [], []
        entries = dump_entries(folder) if is_dump(folder) else _images(folder)
        for t, name in islice(entries, MOST_FRAMES + 1):
            times.append(t)
            names.append(name)
        if len(names) > MOST_FRAMES:
            raise UserError(f"{folder} has over {MOST_FRAMES:,} frames, the limit. Split it.")
        if not names:
            raise UserError(
                f"{folder} holds no frames. They are named <seconds>.png, as in 0.033.png."
            )
        order = np.argsort(times, kind="stable")
        self.times = np.array(times)[order]
        self._names: list[str] = [names[one] for one in order]

    def __len__(self) -> int:
        return len(self._names)

    def path(self, number: int) -> Path:
        return self.folder / self._names[number]


def _images(folder: Path) -> Iterator[tuple[float, str]]:
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        if name.lower().endswith(".png") and not name.startswith("."):
            try:
                t = float(name[: -len(".png")])
            except ValueError:
                t = math.nan
            if not math.isfinite(t):
                raise UserError(
                    f"{folder / name} is not named <seconds>.png. Rename it, or move it away."
                )
            yield t, name
