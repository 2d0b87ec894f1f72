"""Pruning game logs by age and size."""

import logging
from datetime import UTC, datetime, timedelta
from pathlib import Path

from appliance.storage.logged_games import LoggedGame, logged_games

RESERVE_BYTES = 100_000_000  # logs leave this much free for the system

# A clock without a battery starts in the past, and a failing one anywhere.
_EARLIEST, _LATEST = datetime(2026, 1, 1, tzinfo=UTC), datetime(2046, 1, 1, tzinfo=UTC)

logger = logging.getLogger(__name__)


def trusted_date() -> datetime | None:
    now = datetime.now(UTC)
    return now if _EARLIEST <= now < _LATEST else None


def prune(folder: Path, days: float, megabytes: float, spared: Path | None = None) -> None:
    """Erases the oldest games first. A demo's are neither counted nor erased."""
    now, room = trusted_date(), megabytes * 10**6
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
    for game in doomed:
        game.erase()
    if doomed:
        logger.info("pruned %d game logs, to keep %g days and %g MB", len(doomed), days, megabytes)
