"""A recording: a site file, and for each sensor a folder of depth images or a dump."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from appliance.calibration import CalibratedSite
from appliance.errors import UserError
from appliance.frames import Depth, Frame, Shape
from appliance.site import Site
from appliance.storage import gyro_file
from appliance.storage.calibration_file import NAME, load_calibrated
from appliance.storage.dump import dump_files, is_dump
from appliance.storage.images import image_shape, read_depth
from appliance.storage.text import read_text

FORMAT = 1
SITE, ABOUT = "site.toml", "recording.json"

_SAMPLES = 25


class Recording:
    """Frames are read as they are asked for; a recording is never held whole."""

    def __init__(self, folder: Path, site: CalibratedSite | None = None) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Give a recording's folder.")
        self.folder = folder
        _check_format(folder / ABOUT)
        self.site = site or load_calibrated(folder / SITE)
        self._files = [timed_files(one) for one in _sensor_folders(folder, self.site)]
        self.shapes = [_usual_shape(self._spread(sensor)) for sensor in range(len(self._files))]
        self._order = sorted(
            (t, sensor, path) for sensor, files in enumerate(self._files) for t, path in files
        )
        self.start, self.end = self._order[0][0], self._order[-1][0]

    def __len__(self) -> int:
        return len(self._order)

    def holds(self, path: Path) -> bool:
        """Whether writing there would spoil the recording."""
        own = [self.folder / name for name in (SITE, ABOUT, NAME, gyro_file.NAME)]
        is_among_frames = path.suffix.lower() != ".csv" and any(
            path.resolve().parent == files[0][1].resolve().parent for files in self._files
        )
        return is_among_frames or path.resolve() in map(Path.resolve, own)

    def frames(
        self,
        on_damage: Callable[[str], None],
        is_wanted: Callable[[int, float], bool] = lambda *_: True,
    ) -> Iterator[Frame]:
        """All sensors' frames in order of time. A damaged one is reported and skipped."""
        for t, sensor, path in self._order:
            if not is_wanted(sensor, t):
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


def _check_format(path: Path) -> None:
    """A recording that was put together by hand has no such file."""
    if not path.exists():
        return
    try:
        number = json.loads(read_text(path, 1 << 20))["format"]
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{path} is damaged. Copy it again, or delete it.") from None
    if number != FORMAT:
        raise UserError(
            f"{path.parent} is in format {number}, and this tagfloor reads format {FORMAT}. "
            "Upgrade tagfloor."
        )


def _sensor_folders(folder: Path, site: Site) -> list[Path]:
    if not is_dump(folder):
        return [folder / sensor.name for sensor in site.sensors]
    if len(site.sensors) > 1:
        raise UserError(
            f"{folder} is one sensor's dump, but the site has {len(site.sensors)} sensors. Give a "
            "site with one, or a folder that holds a dump for each, named after its sensor."
        )
    return [folder]


def timed_files(folder: Path) -> list[tuple[float, Path]]:
    """One sensor's frames, in order."""
    if not folder.is_dir():
        raise UserError(
            f"{folder} is missing. A recording has a folder for each sensor of its site."
        )
    if is_dump(folder):
        return dump_files(folder)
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
