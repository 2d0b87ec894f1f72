"""Logging games as they are played, whatever happens to the disk."""

import errno
import logging
import math
import queue
import shutil
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from appliance.events import Event
from appliance.faults import Fault
from appliance.scene import Scene
from appliance.site import Site
from appliance.storage.atomic import sync_folder
from appliance.storage.game_files import GameFiles
from appliance.storage.retention import DATE_WATCH, RESERVE_BYTES, prune, trusted_date

Source = Literal["simulation", "recording", "kinect"]

_HELD_TICKS = 6000  # five minutes of tracks, or hours of events alone
_SYNC_SECONDS = 0.5
_RETRY_SECONDS = 2.0
_STALL_SECONDS = 30.0
_PRUNE_SECONDS = 600.0

logger = logging.getLogger(__name__)


class _Tick(NamedTuple):
    """One that has rows to write. They are numbered, so that a gap shows."""

    number: int
    scene: Scene
    events: list[Event]
    seed: int
    is_last: bool  # of its game


class GameLog:
    """A thread does the writing, so that a slow disk never holds up a tick."""

    def __init__(self, folder: Path, site: Site, source: Source) -> None:
        self.folder, self.source, self._has_tracks = folder, source, site.log.tracks
        self._writer = _Writer(folder, site, source)
        # A time without a tick asks only for the chores that are due. None ends the thread.
        self._queue: queue.Queue[tuple[float, _Tick | None] | None] = queue.Queue(_HELD_TICKS)
        self._last_t, self._count, self._is_game_on = 0.0, 0, False
        self._busy_since = math.inf  # in the disk's own seconds: a game's may be virtual
        self._thread = threading.Thread(target=self._write_all, name="game log", daemon=True)
        self._thread.start()

    @property
    def faults(self) -> list[Fault]:
        if time.monotonic() - self._busy_since > _STALL_SECONDS:
            return [Fault("log-failed", "the disk is not keeping up")]
        return self._writer.faults

    def add(self, scene: Scene, events: list[Event], seed: int) -> None:
        kinds, self._last_t = {event.kind for event in events}, scene.t
        self._is_game_on |= "game_started" in kinds
        if self._is_game_on and (events or self._has_tracks):
            self._is_game_on, self._count = "game_ended" not in kinds, self._count + 1
            tick = _Tick(self._count, scene, events, seed, not self._is_game_on)
            with suppress(queue.Full):
                self._queue.put_nowait((scene.t, tick))
        elif self._queue.empty():
            self._queue.put((scene.t, None))

    def close(self) -> None:
        if self._is_game_on:
            ending = Event(self._last_t, "game_ended", "engine_stopped")
            tick = _Tick(self._count + 1, Scene(self._last_t), [ending], 0, True)
            self._queue.put((self._last_t, tick))
        self._queue.put(None)
        self._thread.join()

    def _write_all(self) -> None:
        while entry := self._queue.get():
            t, tick = entry
            if tick:
                self._writer.waiting.append(tick)
            # A backlog shares one sync, or a slow disk would fall ever further behind.
            if self._queue.empty() or len(self._writer.waiting) == _HELD_TICKS:
                self._busy_since = time.monotonic()
                self._writer.work(t)
                self._busy_since = math.inf
        self._writer.close(self._last_t)


class _Writer:
    """Rows wait while the disk fails. After a gap or an erasure, a game goes on in a new folder."""

    def __init__(self, folder: Path, site: Site, source: Source) -> None:
        self._folder, self._site, self._source = folder, site, source
        self._files: GameFiles | None = None
        self.waiting: deque[_Tick] = deque(maxlen=_HELD_TICKS)
        self._written, self._is_game_over = 0, False
        self._check_at = self._prune_at = -math.inf
        self.faults: list[Fault] = []

    def work(self, t: float) -> None:
        if not self.faults or t >= self._check_at:
            self._try(t)

    def close(self, t: float) -> None:
        self._try(t)
        if self.waiting:
            logger.warning("%d ticks' rows could not be logged", len(self.waiting))
        self._close()

    def _try(self, t: float) -> None:
        try:
            self._close_at_gap()  # first, in case it is the file itself that keeps failing
            is_due = self.faults or t >= self._check_at or any(one.is_last for one in self.waiting)
            if is_due:
                self._check(t)
            self._finish_if_over()
            while self.waiting:
                self._close_at_gap()
                self._write(self.waiting[0], t)
                self._written = self.waiting.popleft().number
                self._finish_if_over()
            if is_due and self._files:
                self._files.sync()
            self.faults = []
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = f"{self._folder}: {error.strerror}"
            self.faults = [Fault("disk-full" if is_full else "log-failed", cause)]
            self._check_at = t + _RETRY_SECONDS

    def _write(self, tick: _Tick, now: float) -> None:
        scene, events = tick.scene, tick.events
        if not (self._files or tick.is_last):
            self._files = self._begin(scene.t, tick.seed, now)
            if all(event.kind != "game_started" for event in events):
                events = _resumption(scene, events)
        if self._files:
            self._files.write(scene, events)
            self._is_game_over = tick.is_last

    def _check(self, t: float) -> None:
        """Sees that the disk can take more."""
        self._check_at = t + _SYNC_SECONDS
        DATE_WATCH.look()  # so that a jump there and back is seen
        if self._files and not self._files.folder.exists():
            self._close()
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True)
            sync_folder(self._folder.parent)
        if t >= self._prune_at and self._source != "simulation":
            self._prune_at, log = t + _PRUNE_SECONDS, self._site.log
            spared = self._files.folder if self._files else None
            prune(self._folder, log.keep_days, log.keep_megabytes, spared)
        if self._files and self.faults:  # after pruning, which may make the room that it needs
            self._files.sync()
        if shutil.disk_usage(self._folder).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, f"under {RESERVE_BYTES // 10**6} MB free")

    def _begin(self, t: float, seed: int, now: float) -> GameFiles:
        date = trusted_date()
        started = date and (date - timedelta(seconds=now - t)).isoformat(timespec="seconds")
        site = self._site.model_dump(mode="json", exclude_none=True)
        about = {"started": started, "source": self._source, "seed": seed, "site": site}
        return GameFiles(self._folder, about, t, self._site.log.tracks)

    def _finish_if_over(self) -> None:
        if self._files and self._is_game_over:
            totals = " ".join(f"{name}={value}" for name, value in self._files.finish().items())
            if self._source != "simulation":
                logger.info("%s: %s", self._files.folder.name, totals)
            self._close()

    def _close_at_gap(self) -> None:
        if self.waiting and self.waiting[0].number != self._written + 1:
            self._close()

    def _close(self) -> None:
        if self._files:
            with suppress(OSError):  # it is the failed write again
                self._files.sync()
            with suppress(OSError):
                self._files.close()
        self._files = None


def _resumption(scene: Scene, events: list[Event]) -> list[Event]:
    """This tick's events, after those that say who is playing already."""
    return [
        Event(scene.t, "game_started", "log_resumed"),
        *(Event(scene.t, "joined", "log_resumed", circle.id) for circle in scene.circles),
        Event(scene.t, "mode", scene.mode),
        *([Event(scene.t, "paused", scene.pause_cause)] if scene.pause_cause else []),
        *(event for event in events if event.kind not in ("joined", "left", "mode", "paused")),
    ]
