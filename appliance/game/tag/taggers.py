"""Keeping the right number of taggers, whoever comes and goes."""

import math
import random
from typing import NamedTuple

from appliance.game.attendance import unlikeness
from appliance.game.roster import Roster
from appliance.game.tag.player import TagPlayer
from appliance.model.events import Event

ROLE_WAIT_SECONDS = 3.0


class _Vacancy(NamedTuple):
    """A tagger's role, waiting for its owner."""

    since: float
    owner: TagPlayer
    cause: str
    seconds_in_role: float
    runners: frozenset[TagPlayer]  # seen beside the owner, so none of them is the owner


class Taggers:
    def __init__(self, roster: Roster[TagPlayer], rng: random.Random) -> None:
        self._roster, self._rng = roster, rng
        self._vacancies: list[_Vacancy] = []
        self._needed_at = -math.inf

    @property
    def playing(self) -> list[TagPlayer]:
        return [player for player in self._roster.everyone if player.role == "tagger"]

    @property
    def _others(self) -> list[TagPlayer]:
        return [player for player in self._roster.everyone if player.role != "tagger"]

    @property
    def count(self) -> int:
        """The number of taggers, including those who are waited for."""
        return len(self.playing) + len(self._vacancies)

    def clear(self) -> None:
        for player in (*self._roster.everyone, *self._roster.away.values()):
            player.role, player.seconds_in_role, player.stats.power = "runner", 0.0, None
        self._vacancies.clear()

    def notice_departures(self, t: float) -> None:
        for owner, cause in self._roster.departures:
            if owner.role == "tagger":
                seen_at = owner.person.seen_at
                known = frozenset(one for one in self._roster.everyone if one.joined_at <= seen_at)
                vacancy = _Vacancy(t, owner, f"tagger_{cause}", owner.seconds_in_role, known)
                self._vacancies.append(vacancy)
                owner.role, owner.seconds_in_role = "runner", 0.0

    def fill(self, t: float, wanted: int) -> list[Event]:
        events, cause = [], "more_players" if self.count else "first"
        for vacancy in list(self._vacancies):
            if owner := self._returning_owner(t, vacancy):
                self._vacancies.remove(vacancy)
                events.append(self._appoint(t, owner, "returned", vacancy.owner))
                owner.seconds_in_role = vacancy.seconds_in_role
            elif t - vacancy.since >= ROLE_WAIT_SECONDS:
                self._vacancies.remove(vacancy)
                if self.count < wanted:
                    events += self._draw(t, vacancy.cause, vacancy.owner)
        for _ in range(wanted - self.count):
            events += self._draw(t, cause)
        return events + self._release_spare(t, wanted)

    def relieve(self, t: float, tagger: TagPlayer, cause: str) -> list[Event]:
        if events := self._draw(t, cause, tagger):
            tagger.become("runner", t)
        return events

    def give_back(self, t: float, pair: list[TagPlayer], since: float) -> None:
        """Moves a role that is older than the pair's mix-up. A newer one was won in plain view."""
        taggers = [one for one in pair if one.role == "tagger"]
        others = [one for one in pair if one.role != "tagger"]
        if taggers and others and taggers[0].role_since < since:
            taggers[0].become(others[0].role, t)
            others[0].become("tagger", t)
            others[0].set_off(t, self._roster.everyone)

    def _draw(self, t: float, cause: str, before: TagPlayer | None = None) -> list[Event]:
        """Picks a tagger among those who join in, from those who have been tagger least."""
        choices = [one for one in self._others if one.track.measured]
        if not choices:
            return []
        chosen = min(
            choices, key=lambda one: (one.stats.is_idle, one.as_tagger, self._rng.random())
        )
        return [self._appoint(t, chosen, cause, before)]

    def _appoint(self, t: float, player: TagPlayer, cause: str, before: TagPlayer | None) -> Event:
        player.become("tagger", t)
        player.set_off(t, self._roster.everyone)
        return Event(t, "tagger_chosen", cause, player.id, before.id if before else None)

    def _release_spare(self, t: float, wanted: int) -> list[Event]:
        """A runner too gets time to come back. Then those who have been tagger longest go free."""
        taggers = sorted(self.playing, key=lambda one: one.role_since, reverse=True)
        if len(taggers) <= wanted:
            self._needed_at = t
        spare = taggers[wanted:] if t - self._needed_at >= ROLE_WAIT_SECONDS else []
        for tagger in spare:
            tagger.become("runner", t)
        cause = "fewer_players" if wanted else "alone"
        return [Event(t, "tagger_released", cause, tagger.id) for tagger in spare]

    def _returning_owner(self, t: float, vacancy: _Vacancy) -> TagPlayer | None:
        choices = self._others
        if vacancy.owner in choices:
            return vacancy.owner
        last, waited = vacancy.owner.person.seen, t - vacancy.since
        alike = {
            one: math.dist(one.place, (last.x, last.y))
            for one in choices
            if one not in vacancy.runners
            and one.track.measured
            and unlikeness(last, waited, one.track) is not None
        }
        return min(alike, key=alike.__getitem__, default=None)
