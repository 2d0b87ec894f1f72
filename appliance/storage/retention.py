"""Pruning game logs by age and size."""

import logging
import math
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from appliance.storage.logged_games import LoggedGame, erase_games, logged_games

RESERVE_BYTES = 100_000_000  # logs leave this much free for the system

# A clock without a battery starts in the past, and a failing one anywhere.
_EARLIEST, _LATEST = datetime(2026, 1, 1, tzinfo=UTC), datetime(2046, 1, 1, tzinfo=UTC)

_DAY = 86400.0

logger = logging.getLogger(__name__)


def trusted_date() -> datetime | None:
    now = datetime.now(UTC)
    return now if _EARLIEST <= now < _LATEST else None


class DateWatch:
    """Notices the date being set, after which the games' dates say nothing of their age."""

    def __init__(self) -> None:
        self._booted: float | None = None  # by the date as last seen
        self._jumped_at = -math.inf

    def look(self) -> None:
        running = time.clock_gettime(time.CLOCK_BOOTTIME)
        if trusted_date():
            before, self._booted = self._booted, time.time() - running
            if before is not None and abs(self._booted - before) > _DAY:
                self._jumped_at = running

    def steady_days(self) -> float:
        self.look()
        return (time.clock_gettime(time.CLOCK_BOOTTIME) - self._jumped_at) / _DAY


DATE_WATCH = DateWatch()  # one for the process, since a jump may also open or close the playground


def prune(folder: Path, days: float, megabytes: float, spared: Path | None = None) -> None:
    """Erases the oldest games first. A demo's are neither counted nor erased."""
    now, room = trusted_date() if DATE_WATCH.steady_days() > days else None, megabytes * 10**6
    started: datetime | None = None
    doomed: list[LoggedGame] = []
    for game in reversed(logged_games(folder)):
        if game.about.get("source") == "simulation":
            continue
        started = game.started or started  # without a date, it is as old as the next one at least
        room -= game.size
        is_old = now and started and now - started > timedelta(days=days)
        if (is_old or room < 0) and game.folder != spared:
            doomed.append(game)
    erase_games(doomed)
    if doomed:
        logger.info("pruned %d game logs, to keep %g days and %g MB", len(doomed), days, megabytes)
