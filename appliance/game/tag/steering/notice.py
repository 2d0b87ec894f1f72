"""Telling staff of a breakdown that the rest of steering has not mended."""

from collections import defaultdict
from collections.abc import Sequence

from appliance.model.assessment import Breakdown, BreakdownKind
from appliance.model.events import Event

_LASTING_SECONDS, _MENDED_SECONDS = 60.0, 45.0
_FORGETTING = 0.5  # seconds for each second without it


class Notice:
    """Time adds up by kind, since a trouble may pass from player to player, or span rounds."""

    def __init__(self) -> None:
        self.kinds: set[BreakdownKind] = set()
        self._seconds: dict[BreakdownKind, float] = defaultdict(float)

    def step(self, t: float, dt: float, breakdowns: Sequence[Breakdown]) -> list[Event]:
        events, present = [], {one.kind: one.player for one in breakdowns}
        for kind in sorted({*present, *self._seconds}):
            seconds = self._seconds[kind] + dt * (1 if kind in present else -_FORGETTING)
            self._seconds[kind] = min(max(seconds, 0.0), _LASTING_SECONDS)
            if seconds >= _LASTING_SECONDS and kind not in self.kinds:
                self.kinds.add(kind)
                events.append(Event(t, "staff_told", kind, present.get(kind)))
            elif seconds <= _MENDED_SECONDS:
                self.kinds.discard(kind)
        return events
