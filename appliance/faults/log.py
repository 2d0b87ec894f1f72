"""Faults as they come and go: dated, and logged without flooding."""

import logging
import math
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from appliance.faults.table import Fault

_LINES_A_MINUTE = 6
_LEVELS = {"down": logging.ERROR, "degraded": logging.WARNING, "note": logging.INFO}

logger = logging.getLogger(__name__)


class RateLimiter:
    """Limits the log lines about one thing, so that a loose cable cannot fill the journal."""

    def __init__(self) -> None:
        self._times = deque([-math.inf] * _LINES_A_MINUTE, maxlen=_LINES_A_MINUTE)

    def take(self, now: float) -> bool:
        if is_left := now - self._times[0] > 60:
            self._times.append(now)
        return is_left


def log_fault(fault: Fault) -> None:
    level = logging.INFO if fault.code == "starting" else _LEVELS[fault.severity]
    logger.log(level, "%s", fault, extra=fault.journal_fields)


class FaultLog:
    """Logs each fault's start and end. One over the rate limit is logged later, if it lasts."""

    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._logged: dict[str, Fault] = {}
        self._limiters: dict[str, RateLimiter] = defaultdict(RateLimiter)

    def update(self, faults: Iterable[Fault], now: float) -> list[Fault]:
        """Given all that hold now, returns them with the time at which each began."""
        present = {fault.label: fault for fault in faults}
        self._since = {
            label: self._since.get(label, one.since or now) for label, one in present.items()
        }
        for label in self._logged | present:
            if present.get(label) != self._logged.get(label) and self._limiters[label].take(now):
                if label in present:
                    self._logged[label] = present[label]
                    log_fault(present[label])
                else:
                    logger.info("%s is over", label, extra=self._logged.pop(label).journal_fields)
        return [replace(fault, since=self._since[label]) for label, fault in present.items()]
