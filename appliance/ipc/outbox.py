"""Events for the venue service. Unlike scenes, they are sent until it says that it has them."""

import itertools
import time
from collections import deque
from collections.abc import Iterable

from appliance.model.events import Event

_KEPT_SECONDS = 30.0  # enough for a watchdog to replace a frozen process
_MOST_KEPT, _MOST_AT_ONCE = 10_000, 200


class Outbox:
    def __init__(self) -> None:
        # The numbers of a restarted engine go on above those of the last one.
        self._numbers = itertools.count(time.monotonic_ns() // 1000)
        self._kept: deque[tuple[float, int, Event]] = deque(maxlen=_MOST_KEPT)

    def add(self, events: Iterable[Event]) -> None:
        self._kept.extend((time.monotonic(), next(self._numbers), event) for event in events)

    def acknowledge(self, number: int) -> None:
        while self._kept and self._kept[0][1] <= number:
            self._kept.popleft()

    def waiting(self) -> list[tuple[int, Event]]:
        """The oldest, with their numbers."""
        while self._kept and time.monotonic() - self._kept[0][0] > _KEPT_SECONDS:
            self._kept.popleft()
        return [one[1:] for one in itertools.islice(self._kept, _MOST_AT_ONCE)]
