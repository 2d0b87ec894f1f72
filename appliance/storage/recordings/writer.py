"""Writing a recording. Threads do all the writing: a frame that waits 0.1 s to be taken is gone."""

import os
import shutil
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from appliance.model.errors import UserError
from appliance.model.headings import HeadingSample
from appliance.model.modes import INSTALLED
from appliance.site.schema import Site, stored_source
from appliance.site.venue import VENUE_TABLES
from appliance.storage.files.atomic import DRAFT, replace_file, replace_json
from appliance.storage.files.folders import nearest_existing, require_empty
from appliance.storage.images.png import encode_depth
from appliance.storage.recordings.gyro_file import NAME as HEADINGS
from appliance.storage.recordings.gyro_file import append_samples
from appliance.storage.recordings.reader import ABOUT, FORMAT, SITE
from appliance.storage.site.site_file import site_text
from native.arrays import Depth

RESERVE_BYTES = 250_000_000  # left free for the game logs and the system

_QUEUED_FRAMES = 90  # for each sensor: 3 s of a stalled disk at 30 frames a second

_Jobs = deque[Future[None]]

_GUESS = """\
# This site is a guess, made without a site file: each sensor's pose is fitted to the floor in its
# picture or else assumed, and the field is what the sensors see. Measure them, and correct it.

"""


class RecordingWriter:
    def __init__(
        self, folder: Path, site: Site, source: str, seconds: float | None, is_guess: bool = False
    ) -> None:
        """Refuses a folder that holds anything, and a length that the disk has no room for."""
        self._folder, self.source, self.is_guess = folder, source, is_guess
        self._is_new = not folder.exists()
        require_empty(folder)
        self._require_room(site, seconds)
        self._names = [sensor.name for sensor in site.sensors]
        for name in self._names:
            (folder / name).mkdir(parents=True)
        self._write_about(site)
        self.write_site(site)
        self._pool = ThreadPoolExecutor(len(self._names))
        self._heading_writer = ThreadPoolExecutor(1)  # one, so that headings stay in order
        self._pending: _Jobs = deque()
        self._appends: _Jobs = deque()
        self.frames, self.dropped = [0] * len(self._names), [0] * len(self._names)

    @property
    def is_full(self) -> bool:
        return _spare_bytes(self._folder) <= 0

    def add(self, sensor: int, t: float, depth: Depth) -> None:
        """Keeps `depth` until it is written. Drops it when too many are waiting."""
        if _unfinished(self._pending) < _QUEUED_FRAMES * len(self._names):
            path = self._folder / self._names[sensor] / f"{t:.4f}.png"
            self._pending.append(self._pool.submit(_write_frame, path, depth))
            self.frames[sensor] += 1
        else:
            self.dropped[sensor] += 1

    def catch_up(self) -> None:
        """Waits until the frames so far are written."""
        wait(self._pending)

    def add_headings(self, samples: list[HeadingSample]) -> None:
        if samples:
            self._appends.append(self._heading_writer.submit(append_samples, self._folder, samples))
            _unfinished(self._appends)

    def finish(self, site: Site | None) -> None:
        """`site` has the sensors that gave frames. With none, nothing is left behind."""
        self._pool.shutdown()
        self._heading_writer.shutdown()
        for name, count in zip(self._names, self.frames, strict=True):
            if not count:
                (self._folder / name).rmdir()
        if site:
            self.write_site(site)
            os.sync()
        else:
            for name in (SITE, ABOUT, HEADINGS):
                (self._folder / name).unlink(missing_ok=True)
            if self._is_new:
                self._folder.rmdir()
        _unfinished(self._pending + self._appends)

    def _write_about(self, site: Site) -> None:
        about = {
            "format": FORMAT,
            "software": version("tagfloor"),
            "source": stored_source(self.source, site),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        replace_json(self._folder / ABOUT, about)

    def write_site(self, site: Site) -> None:
        """A recording plays at any hour, holds no venue's address, and needs no installed game."""
        planned = (game.mode for lesson in site.lessons for game in lesson.games)
        is_local = site.game.settings or INSTALLED.keys() & {
            site.game.mode,
            *site.game.rotation,
            *planned,
        }
        left_out = {*VENUE_TABLES, *(("game", "lessons") if is_local else ())}
        text = _GUESS * self.is_guess + site_text(site, leaving_out=left_out)
        replace_file(self._folder / SITE, text.encode())

    def _require_room(self, site: Site, seconds: float | None) -> None:
        models = [sensor.sensor_model for sensor in site.sensors]
        bytes_a_second = sum(model.png_bytes / model.period for model in models)
        fitting = max(_spare_bytes(self._folder), 0) / bytes_a_second
        if fitting < (seconds or 1):
            raise UserError(
                f"the disk of {self._folder} has room for about {int(fitting)} s, keeping "
                f"{RESERVE_BYTES // 10**6} MB free. Make room, or give fewer --seconds."
            )


def _unfinished(jobs: _Jobs) -> int:
    """Forgets those that are done, and raises what any of them raised."""
    while jobs and jobs[0].done():
        jobs.popleft().result()
    return len(jobs)


def _spare_bytes(folder: Path) -> int:
    return shutil.disk_usage(nearest_existing(folder)).free - RESERVE_BYTES


def _write_frame(path: Path, depth: Depth) -> None:
    # Whole or absent, but synced only at the end: few disks manage a sync for every frame.
    draft = path.with_name(DRAFT.format(path.name))
    draft.write_bytes(encode_depth(depth))
    draft.replace(path)
