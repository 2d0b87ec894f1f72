"""A recording: a site file, and for each sensor a folder of depth images or a dump."""

import heapq
import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from appliance.model.errors import UserError
from appliance.model.frames import Frame, Shape
from appliance.site.calibration import CalibratedSite
from appliance.site.schema import Site
from appliance.storage.files.text import read_text
from appliance.storage.images.fakenect import dump_entries, is_dump
from appliance.storage.images.png import image_shape, read_depth
from appliance.storage.recordings import gyro_file
from appliance.storage.site.calibration_file import BACKGROUNDS, NAME, load_calibrated
from native.arrays import Depth

MOST_FRAMES = 3_000_000  # 27 hours of a Kinect, which fill 300 GB

FORMAT = 2  # the site file of format 1 names no model, centre or second focal length
SITE, ABOUT = "site.toml", "recording.json"

_SAMPLES = 25
_MOST_DAYS = 7
_LATEST = 1e10  # seconds; a Unix time in milliseconds is past it


class FrameList:
    """One sensor's frame files in order of time, as names, which take less memory than paths."""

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


class Recording:
    """Frames are read as they are asked for; a recording is never held whole."""

    def __init__(self, folder: Path, site: CalibratedSite | None = None) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Give a recording's folder.")
        self.folder = folder
        _check_format(folder / ABOUT)
        if not (site or (folder / SITE).exists()):
            raise UserError(
                f"{folder} is not a recording, since it has no {SITE}. Give a folder from "
                "`tagfloor record`, or the site file with --site."
            )
        self.site = site or load_calibrated(folder / SITE)
        self._lists = list(map(FrameList, _sensor_folders(folder, self.site)))
        self.shapes = [_usual_shape(_spread(one)) for one in self._lists]
        first = min(self._lists, key=lambda one: one.times[0])
        last = max(self._lists, key=lambda one: one.times[-1])
        self.start, self.end = float(first.times[0]), float(last.times[-1])
        if max(-self.start, self.end) > _LATEST or self.end - self.start > _MOST_DAYS * 86400:
            raise UserError(
                f"{folder} runs from {first.path(0)} to {last.path(-1)}. Name frames in seconds, "
                f"all on one clock. A recording spans {_MOST_DAYS} days at most."
            )

    def __len__(self) -> int:
        return sum(map(len, self._lists))

    @property
    def period(self) -> float:
        """The usual time between the frames of its slowest sensor; 0 if none has several."""
        gaps = (np.diff(one.times) for one in self._lists if len(one) > 1)
        return float(max(map(np.median, gaps), default=0))

    def holds(self, path: Path) -> bool:
        """Whether writing there would spoil the recording."""
        own = [self.folder / name for name in (SITE, ABOUT, NAME, gyro_file.NAME)]
        folders = [self.folder / BACKGROUNDS, *(one.folder for one in self._lists)]
        is_among_frames = path.resolve().parent in map(Path.resolve, folders)
        is_own = path.resolve() in map(Path.resolve, own)
        return is_own or (is_among_frames and path.suffix.lower() != ".csv")

    def frames(
        self,
        on_damage: Callable[[str], None],
        is_wanted: Callable[[int, float], bool] = lambda *_: True,
    ) -> Iterator[Frame]:
        """All sensors' frames in order of time. A damaged one is reported and skipped.

        Unpacking is nearly all the work, so threads do it ahead: a sensor's next wanted frame is
        chosen as soon as its last has been used.
        """

        def readings(sensor: int) -> Iterator[tuple[float, int, Future[Depth]]]:
            files, shape = self._lists[sensor], self.shapes[sensor]
            for number, t in enumerate(map(float, files.times)):
                if is_wanted(sensor, t):
                    yield t, sensor, pool.submit(read_depth, files.path(number), shape)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for t, sensor, reading in heapq.merge(*map(readings, range(len(self._lists)))):
                try:
                    depth = reading.result()
                except (UserError, OSError) as error:
                    on_damage(str(error))
                else:
                    yield Frame(sensor, t, depth)

    def frames_at(self, t: float) -> Iterator[Frame]:
        """Each sensor's frame that is nearest to t, if it has a sound one within half a second."""
        for sensor, files in enumerate(self._lists):
            number = int(np.abs(np.subtract(files.times, t)).argmin())
            if abs(files.times[number] - t) < 0.5:
                with suppress(UserError, OSError):
                    depth = read_depth(files.path(number), self.shapes[sensor])
                    yield Frame(sensor, float(files.times[number]), depth)

    def samples(self, sensor: int) -> Iterator[Depth]:
        """A few sound frames from all through the recording."""
        for path in _spread(self._lists[sensor]):
            with suppress(UserError, OSError):
                yield read_depth(path, self.shapes[sensor])


def _spread(files: FrameList) -> list[Path]:
    picks = np.linspace(0, len(files) - 1, min(_SAMPLES, len(files))).round().astype(int)
    return list(map(files.path, picks))


def _check_format(path: Path) -> None:
    """A recording that was put together by hand has no such file."""
    if not path.exists():
        return
    try:
        number = json.loads(read_text(path, 1 << 20))["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UserError(f"{path} is damaged. Copy it again, or delete it.") from None
    if number not in (1, FORMAT):
        raise UserError(
            f"{path.parent} is in format {number!r}, and this tagfloor reads up to {FORMAT}. "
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


def _usual_shape(paths: list[Path]) -> Shape:
    shapes: Counter[Shape] = Counter()
    for path in paths:
        with suppress(UserError, OSError):
            shapes[image_shape(path)] += 1
    # Where none is sound, the first one's error says why.
    return shapes.most_common(1)[0][0] if shapes else image_shape(paths[0])
