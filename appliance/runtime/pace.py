"""Whether the engine keeps up. It is judged over many ticks, so that one stall is no fault."""

from appliance.faults.table import Fault

_JUDGED_TICKS, _MOST_LATE_SHARE = 200, 0.25


class Pace:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._due = self._failed = 0

    def update(self, counts: dict[str, int]) -> None:
        due, failed = counts["ticks"] + counts["missed"], counts["late"] + counts["missed"]
        if due - self._due >= _JUDGED_TICKS:
            is_late = failed - self._failed > _MOST_LATE_SHARE * (due - self._due)
            self.faults = [Fault("tick-late")] * is_late
            self._due, self._failed = due, failed
