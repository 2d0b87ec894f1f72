"""Erasing game logs: at once in the regular course, and otherwise after a week's notice.

Each game's age is counted and stored, so a date that jumps cannot make a game old. The limits in
force are stored too, so a lowered one shows as a change.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat, ValidationError

from appliance.faults.table import Fault
from appliance.site.schema import LogSettings
from appliance.storage.files.atomic import replace_json
from appliance.storage.files.folders import file_stamp, locked
from appliance.storage.game_log.reader import LoggedGame, logged_games, read_document
from appliance.storage.game_log.usage import count_and_erase
from appliance.system.clock import trusted_date

RESERVE_BYTES = 100_000_000  # logs leave this much free for the system
NAME = "retention.json"

_DAY = 86400.0
_NOTICE_DAYS = 7  # of running time
# The date may run this far ahead of the running time: a box may be off for a long weekend.
_SLACK_DAYS, _SLACK_DAYS_AT_START = 1.0, 4.0
_REVIEW_SECONDS = 600.0

logger = logging.getLogger(__name__)

_Days = Annotated[FiniteFloat, Field(ge=0)]


class Limits(BaseModel, frozen=True):
    keep_days: Annotated[FiniteFloat, Field(ge=1)]
    keep_megabytes: Annotated[FiniteFloat, Field(ge=1)]
    days_ahead: _Days = 0.0  # by which the date makes games older than they were counted

    def loosened_to(self, other: "Limits") -> "Limits":
        return Limits(
            keep_days=max(self.keep_days, other.keep_days),
            keep_megabytes=max(self.keep_megabytes, other.keep_megabytes),
        )

    def changes_from(self, before: "Limits") -> list[str]:
        """The changes that would erase more, in words."""
        changes = [
            f"log.{key} went from {getattr(before, key):g} to {getattr(self, key):g}"
            for key in ("keep_days", "keep_megabytes")
            if getattr(self, key) < getattr(before, key)
        ]
        if (jump := self.days_ahead - before.days_ahead) > _SLACK_DAYS:
            changes.append(f"the date is {jump:.0f} days later than the running time explains")
        return changes


class Ledger(BaseModel):
    """What retention keeps between starts: each game's age, and the limits."""

    format: Literal[1] = 1
    date: AwareDatetime | None = None  # of the last review
    ages: dict[int, _Days] = {}  # by game
    in_force: Limits
    asked: Limits  # by the site file and the date
    waited_days: _Days = 0.0


class Review:
    """The games of a folder, with their ages brought up to now."""

    def __init__(
        self, games: Sequence[LoggedGame], ledger: Ledger, ran_days: float, slack_days: float
    ) -> None:
        self.ledger, self._games, now = ledger, games, trusted_date()
        step = _days(now, ledger.date)
        passed = step if step and 0 < step - ran_days <= slack_days else ran_days
        ages, self._by_date = {}, {}
        started, newest_unknown = None, dict[bool, datetime | None]()
        for game in reversed(games):
            started = game.started or started  # without a date, it is as old as the next at least
            by_date = self._by_date[game.number] = _days(now, started)
            if (age := ledger.ages.get(game.number)) is not None:
                is_regular = by_date <= age + ran_days + slack_days
                age += passed
            else:  # the engine is known to have run on the date of the newest such game
                kind = game.source == "recording"
                newest_unknown[kind] = newest_unknown.get(kind) or started
                age = min(_days(newest_unknown[kind], started), by_date)
                is_regular = by_date <= age + slack_days
            ages[game.number] = round(max(age, by_date * is_regular), 6)
        ledger.date, ledger.ages = now or ledger.date, ages

    def ask(self, limits: Limits, ran_days: float) -> None:
        """The notice starts again whenever more is asked."""
        ledger = self.ledger
        ahead = max((self._by_date[game] - age for game, age in ledger.ages.items()), default=0)
        asked = limits.model_copy(update={"days_ahead": max(ahead, 0.0)})
        is_same = self.changes and not asked.changes_from(ledger.asked)
        ledger.waited_days = ledger.waited_days + ran_days if is_same else 0.0
        ledger.in_force, ledger.asked = ledger.in_force.loosened_to(asked), asked
        if ledger.waited_days >= _NOTICE_DAYS or not self._games:
            self.confirm()

    @property
    def changes(self) -> list[str]:
        """What waits for its notice to run out."""
        return self.ledger.asked.changes_from(self.ledger.in_force)

    def confirm(self) -> None:
        ledger = self.ledger
        ledger.asked = ledger.in_force = ledger.asked.loosened_to(ledger.asked)
        ledger.ages, ledger.waited_days = self._ages_by_date(), 0.0

    def due(self) -> list[LoggedGame]:
        return self._beyond(self.ledger.in_force, self.ledger.ages)

    def due_if_confirmed(self) -> list[LoggedGame]:
        return self._beyond(self.ledger.asked, self._ages_by_date())

    def _ages_by_date(self) -> dict[int, float]:
        return {game: max(age, self._by_date[game]) for game, age in self.ledger.ages.items()}

    def _beyond(self, rules: Limits, ages: dict[int, float]) -> list[LoggedGame]:
        """The room goes to the newest games first, and to practice games last."""
        room, beyond = rules.keep_megabytes * 10**6, []
        for game in sorted(self._games, key=lambda one: (one.source == "recording", -one.number)):
            if ages[game.number] <= rules.keep_days:
                room -= game.size
            if ages[game.number] > rules.keep_days or room < 0:
                beyond.append(game)
        return beyond


class Retention:
    """Erases the games that are due, for an engine. A practice run has only its own games."""

    def __init__(self, folder: Path, is_practice: bool) -> None:
        self._folder, self._is_practice = folder, is_practice
        self._ledger: Ledger | None = None
        self._begun: set[int] = set()  # since the last review
        self._reviewed_at: float | None = None
        self._settings: LogSettings | None = None
        self._stamp: object = None  # of the stored ledger
        self._date_offset = 0.0
        self.faults: list[Fault] = []

    def begin(self, game: int) -> None:
        """Notes a new game, whose age is 0 whatever the date says."""
        self._begun.add(game)

    def poll(self, settings: LogSettings, spared: Path | None) -> None:
        """Reviews the games every ten minutes, and when the limits, date or ledger change."""
        running, stamp = time.monotonic(), file_stamp(self._folder / NAME)
        offset = time.time() - running
        ran = 0.0 if self._reviewed_at is None else running - self._reviewed_at
        is_steady = ran < _REVIEW_SECONDS and abs(offset - self._date_offset) < _REVIEW_SECONDS
        if is_steady and (settings, stamp) == (self._settings, self._stamp):
            return
        with locked(self._folder):
            if not self._is_practice and file_stamp(self._folder / NAME) != self._stamp:
                self._ledger = _read_ledger(self._folder) or self._ledger
            self._review(settings, running, ran / _DAY, spared)
            self._stamp = file_stamp(self._folder / NAME)
        self._settings, self._date_offset = settings, offset

    def _review(
        self, settings: LogSettings, running: float, ran_days: float, spared: Path | None
    ) -> None:
        limits, games = Limits(**dict(settings)), _prunable(self._folder)
        if self._is_practice:
            own = self._begun | set(self._ledger.ages if self._ledger else ())
            games = [game for game in games if game.number in own]
        ledger = self._ledger or _first(games, limits)
        ledger.ages = ledger.ages | dict.fromkeys(self._begun, 0.0)
        slack = _SLACK_DAYS_AT_START if self._reviewed_at is None else _SLACK_DAYS
        review, self._ledger = Review(games, ledger, ran_days, slack), ledger
        review.ask(limits, ran_days)
        self._begun.clear()
        # Should erasing fail, the next poll tries again, and must not count this time twice.
        self._reviewed_at, self._settings = running, None
        if due := [game for game in review.due() if game.folder != spared]:
            count_and_erase(due)
            logger.info("erased %d game logs that [log] no longer keeps", len(due))
        self.faults = []
        if changes := review.changes:
            held = len(review.due_if_confirmed()) - len(review.due())
            left = _NOTICE_DAYS - ledger.waited_days
            notice = f"{held} of {len(games) - len(due)} games go in {left:.1f} days of running"
            self.faults = [Fault("erasure-pending", "; ".join([*changes, notice]))]
        if not self._is_practice:
            with suppress(OSError):  # an older ledger only makes the next start more careful
                _write_ledger(self._folder, ledger)


def pending(folder: Path) -> Review | None:
    """What the engine has announced, as it stands at today's date."""
    if not (ledger := _read_ledger(folder)):
        return None
    review = Review(_prunable(folder), ledger, 0.0, _SLACK_DAYS)
    review.ask(ledger.asked, 0.0)
    return review if review.changes else None


def confirm(folder: Path, review: Review) -> None:
    with locked(folder):
        review.confirm()
        count_and_erase(review.due())
        _write_ledger(folder, review.ledger)


def _prunable(folder: Path) -> list[LoggedGame]:
    """A demo's games are neither counted nor erased."""
    return [game for game in logged_games(folder) if game.source != "simulation"]


def _first(games: Sequence[LoggedGame], limits: Limits) -> Ledger:
    """Without a ledger, the limits in force are those that the last real game was played with."""
    for game in reversed(games):
        with suppress(ValidationError, LookupError, TypeError):
            if game.source != "recording":
                return Ledger(in_force=Limits(**game.about["site"]["log"]), asked=limits)
    return Ledger(in_force=limits, asked=limits)


def _read_ledger(folder: Path) -> Ledger | None:
    with suppress(ValidationError):
        return Ledger.model_validate(read_document(folder / NAME))
    return None


def _write_ledger(folder: Path, ledger: Ledger) -> None:
    replace_json(folder / NAME, ledger.model_dump(mode="json"))


def _days(later: datetime | None, earlier: datetime | None) -> float:
    """The days from one date to a later one, or 0 where that is unknown or negative."""
    return max((later - earlier).total_seconds() / _DAY, 0.0) if later and earlier else 0.0
