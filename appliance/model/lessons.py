"""Lessons and timed sessions, and how far they have come."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Step:
    mode: str
    seconds: float
    rest_seconds: float = 0.0  # after it


@dataclass
class Lesson:
    """One that has been started. It keeps its own steps, whatever becomes of the site file."""

    name: str
    steps: tuple[Step, ...]
    index: int = 0
    state: Literal["waiting", "playing", "resting"] = "waiting"  # the first, for the class
    left: float = 0.0  # seconds of that state
    seconds_played: float = 0.0
    metres_run: float = 0.0  # by all the players together
    groups: tuple[int, int, int] | None = None  # whose turn it is, of how many, and of what size

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def next_mode(self) -> str | None:
        return self.steps[self.index + 1].mode if self.index + 1 < len(self.steps) else None

    @property
    def step_left(self) -> float:
        return self.step.seconds if self.state == "waiting" else self.left

    @property
    def seconds_left(self) -> float:
        rest = 0.0 if self.state == "resting" else self.step.rest_seconds
        return self.step_left + rest + length_of(self.steps[self.index + 1 :])

    @property
    def is_complete(self) -> bool:
        return self.seconds_left <= 0


@dataclass
class Session:
    seconds: float
    left: float


def length_of(steps: tuple[Step, ...]) -> float:
    return sum(step.seconds + step.rest_seconds for step in steps)
