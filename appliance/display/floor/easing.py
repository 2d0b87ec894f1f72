"""Changes that are gradual, and that cannot come back to back."""

import math
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

HOLD_SECONDS = 0.4  # under the 0.5 s for which a new tagger cannot tag, so play is never held up

Value = TypeVar("Value")
Key = TypeVar("Key", bound=Hashable)


def smooth(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def swell(t: float, start: float, end: float, ramp: float) -> float:
    """1 from a ramp after the start until a ramp before the end, and 0 outside them."""
    return smooth(min(t - start, end - t) / ramp)


def approach(elapsed: float, seconds: float) -> float:
    """The share of the way to its goal that something goes, with this time constant."""
    return -math.expm1(-elapsed / seconds)


class Debounce(Generic[Value]):
    """Takes a change at once, but the next one only after a hold."""

    def __init__(self, value: Value) -> None:
        self._value, self._changed_at = value, -math.inf

    def follow(self, wanted: Value, now: float) -> Value:
        if wanted != self._value and now - self._changed_at >= HOLD_SECONDS:
            self._value, self._changed_at = wanted, now
        return self._value


class Fades(Generic[Key]):
    """Things that come and go. Each goes all the way in or out before it turns back."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._levels: dict[Key, tuple[float, bool]] = {}

    def alone(self, wanted: Key | None, elapsed: float) -> list[tuple[Key, float]]:
        """As `toward`, but one goes out before the next comes in."""
        is_taken = bool(self._levels.keys() - {wanted})
        return (is_taken and self.toward([], elapsed)) or self.toward([wanted], elapsed)

    def toward(self, present: Iterable[Key | None], elapsed: float) -> list[tuple[Key, float]]:
        """Each that can be seen, with its opacity."""
        wanted = {key: (0.0, True) for key in present if key is not None}
        step = elapsed / self._seconds
        before, self._levels = wanted | self._levels, {}
        for key, (level, is_rising) in before.items():
            is_rising = key in wanted if level == 1 else is_rising
            level = min(level + step, 1.0) if is_rising else level - step
            if level > 0 or is_rising:
                self._levels[key] = level, is_rising
        return [(key, smooth(level)) for key, (level, _) in self._levels.items()]
