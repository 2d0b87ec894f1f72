"""Lesson plans: the site's own, and the two that every site has."""

import reprlib
import unicodedata
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field

from appliance.model.errors import UserError
from appliance.model.lessons import Step
from appliance.site.game import MODE_NAMES, SHORTEST_REST, Mode
from appliance.site.section import Number, Section

MAX_LESSONS = MAX_GAMES = 30


def lesson_key(name: str) -> str:
    """The same for names that differ only in letter case, spaces or how an accent is typed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _is_plain(name: str) -> str:
    if not name.strip() or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise ValueError("it is blank, or has a control character")
    return name


class LessonGame(Section):
    mode: Mode = Field(description=f"one of {MODE_NAMES}")
    minutes: Number = Field(ge=0.5, le=60, description="its length in minutes, as in 4")
    rest_seconds: Number = Field(
        default=30, ge=SHORTEST_REST, le=900, description="seconds of rest after it, as in 30"
    )


class LessonPlan(Section):
    name: Annotated[str, AfterValidator(_is_plain)] = Field(
        min_length=1, max_length=40, description='a short name of its own, as in "year-3"'
    )
    games: tuple[LessonGame, ...] = Field(
        min_length=1,
        max_length=MAX_GAMES,
        description=f'a list of 1 to {MAX_GAMES} games, as in [{{mode = "classic", minutes = 4}}]',
    )

    @property
    def steps(self) -> tuple[Step, ...]:
        """No rest follows the last game."""
        *others, last = self.games
        steps = [Step(one.mode, 60.0 * one.minutes, one.rest_seconds) for one in others]
        return *steps, Step(last.mode, 60.0 * last.minutes)


def _plan(name: str, *games: tuple[str, float, float]) -> LessonPlan:
    listed = (LessonGame(mode=mode, minutes=time, rest_seconds=rest) for mode, time, rest in games)
    return LessonPlan(name=name, games=tuple(listed))


# Each goes from a warm-up to a cool-down, with the longest rests after the hardest running.
_SHIPPED = (
    _plan(
        "20-minutes",
        ("gather", 3, 30), ("freeze", 3.5, 30), ("paint", 4, 60), ("islands", 4, 30),
        ("statues", 3, 30),
    ),
    _plan(
        "45-minutes",
        ("gather", 4, 30), ("classic", 4, 30), ("paint", 6, 60), ("several", 5, 120),
        ("ball", 6, 60), ("freeze", 5, 60), ("islands", 4, 60), ("statues", 4, 30),
    ),
)  # fmt: skip


def lessons_on_offer(own: Iterable[LessonPlan]) -> dict[str, LessonPlan]:
    """By their keys. The site's come first, and may replace a shipped one."""
    offered: dict[str, LessonPlan] = {}
    for plan in (*own, *_SHIPPED):
        offered.setdefault(lesson_key(plan.name), plan)
    return offered


def find_lesson(own: Iterable[LessonPlan], name: object) -> LessonPlan:
    offered = lessons_on_offer(own)
    if not (isinstance(name, str) and (plan := offered.get(lesson_key(name)))):
        names = ", ".join(one.name for one in offered.values())
        raise UserError(f"there is no lesson {reprlib.repr(name)}, only {names}.")
    return plan
