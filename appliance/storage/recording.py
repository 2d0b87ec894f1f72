"""A recording: a site file, and a folder of depth images for each sensor."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from appliance.errors import UserError
from appliance.frames import Depth, Frame, Shape
from appliance.site import Site
from appliance.storage.images import image_shape, read_depth
from appliance.storage.site_file import load_site

_SAMPLES = 25


class Recording:
    """Frames are read as they are asked for; a recording is never held whole."""

    def __init__(self, folder: Path, site: Site | None = None) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Give a recording's folder.")
        self.folder = folder
        self.site = site or load_site(folder / "site.toml")
        self._files = [_timed_files(folder / sensor.name) for sensor in self.site.sensors]
        self.shapes = [_usual_shape(self._spread(sensor)) for sensor in range(len(self._files))]
        self._order = sorted(
            (t, sensor, path) for sensor, files in enumerate(self._files) for t, path in files
        )
        self.start, self.end = self._order[0][0], self._order[-1][0]

    def __len__(self) -> int:
        return len(self._order)

    def frames(
        self, on_damage: Callable[[str], None], is_wanted: Callable[[float], bool] = lambda _: True
    ) -> Iterator[Frame]:
        """All sensors' frames in order of time. A damaged one is reported and skipped."""
        for t, sensor, path in self._order:
            if not is_wanted(t):
                continue
            try:
                depth = read_depth(path, self.shapes[sensor])
            except (UserError, OSError) as error:
                on_damage(str(error))
            else:
                yield Frame(sensor, t, depth)

    def samples(self, sensor: int) -> Iterator[Depth]:
        """A few sound frames from all through the recording."""
        for path in self._spread(sensor):
            with suppress(UserError, OSError):
                yield read_depth(path, self.shapes[sensor])

    def _spread(self, sensor: int) -> list[Path]:
        files = self._files[sensor]
        picks = np.linspace(0, len(files) - 1, min(_SAMPLES, len(files))).round().astype(int)
        return [files[pick][1] for pick in picks]


def _timed_files(folder: Path) -> list[tuple[float, Path]]:
    if not folder.is_dir():
        raise UserError(
            f"{folder} is missing. A recording has a folder for each sensor of its site."
        )
    files = []
    for path in folder.iterdir():
        if path.suffix.lower() != ".png" or path.name.startswith("."):
            continue
        try:
            t = float(path.stem)
        except ValueError:
            t = math.nan
        if not math.isfinite(t):
            raise UserError(f"{path} is not named <seconds>.png. Rename it, or move it away.")
        files.append((t, path))
    if not files:
        raise UserError(f"{folder} holds no frames. They are named <seconds>.png, as in 0.033.png.")
    return sorted(files)


def _usual_shape(paths: list[Path]) -> Shape:
    shapes: Counter[Shape] = Counter()
    for path in paths:
        with suppress(UserError, OSError):
            shapes[image_shape(path)] += 1
    # Where none is sound, the first one's error says why.
    return shapes.most_common(1)[0][0] if shapes else image_shape(paths[0])
