"""The date, and time as the engine sees it: real, or virtual for runs that must repeat exactly."""

import time
from datetime import UTC, datetime
from typing import Protocol

TICK_SECONDS = 0.05

# A clock without a battery starts in the past, and a failing one anywhere.
_EARLIEST, _LATEST = datetime(2026, 1, 1, tzinfo=UTC), datetime(2046, 1, 1, tzinfo=UTC)


def trusted_date() -> datetime | None:
    now = datetime.now(UTC)
    return now if _EARLIEST <= now < _LATEST else None


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep_until(self, t: float) -> None: ...


class MonotonicClock:
    """The same seconds in every process of the box, whatever happens to the date."""

    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, t: float) -> None:
        time.sleep(max(0.0, t - time.monotonic()))


class VirtualClock:
    """Moves only when slept on, so work takes no time."""

    def __init__(self) -> None:
        self._t = 0.0

    def now(self) -> float:
        return self._t

    def sleep_until(self, t: float) -> None:
        self._t = max(self._t, t)
