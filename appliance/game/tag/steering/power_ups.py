"""Power-ups, placed to draw idle players in and to bring players together."""

import math
import random
from dataclasses import dataclass

from appliance.game.roster import Roster
from appliance.game.solo_target import inner_place
from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.stats import troubled
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event
from appliance.model.scene import Point, Power, PowerUp

_EVERY_SECONDS, _LYING_SECONDS, _MOST = 10.0, 12.0, 2
_LASTS_SECONDS: dict[Power, float] = {"bigger": 6.0, "smaller": 8.0, "shield": 5.0}
_LURE = 1.5  # metres from an idle player: theirs to win, but not without moving
_CLEARANCE = 0.3  # from every circle, so that it is seen before it is taken
_PLACES_TRIED = 16


@dataclass
class _Lying:
    power_up: PowerUp
    seconds_left: float = _LYING_SECONDS


class PowerUps:
    def __init__(self, roster: Roster[TagPlayer], rng: random.Random) -> None:
        self._roster, self._rng = roster, rng
        self._lying: list[_Lying] = []
        self._wait = _EVERY_SECONDS

    @property
    def shown(self) -> tuple[PowerUp, ...]:
        return tuple(one.power_up for one in self._lying)

    def clear(self) -> None:
        self._lying = []

    def step(
        self, t: float, dt: float, players: list[TagPlayer], assessment: PlayAssessment, pace: float
    ) -> list[Event]:
        for player in players:
            if (stats := player.stats).power:
                stats.power_left -= dt / _LASTS_SECONDS[stats.power]
                stats.power = stats.power if stats.power_left > 0 else None
        events = []
        for lying in self._lying:
            lying.seconds_left -= dt
            if taker := _taker(lying.power_up, players):
                taker.stats.power, taker.stats.power_left = lying.power_up.kind, 1.0
                lying.seconds_left = 0.0
                events.append(Event(t, "power_up_taken", lying.power_up.kind, taker.id))
        self._lying = [one for one in self._lying if one.seconds_left > 0]
        self._wait -= dt * (1 + 2 * pace)
        if self._wait <= 0 and len(self._lying) < _MOST and players:
            events += self._place(t, players, assessment)
        return events

    def _place(self, t: float, players: list[TagPlayer], assessment: PlayAssessment) -> list[Event]:
        places = [inner_place(self._roster.area, self._rng) for _ in range(_PLACES_TRIED)]
        free = [
            place
            for place in places
            if all(math.dist(place, one.place) > one.radius + _CLEARANCE for one in players)
            and all(math.dist(place, (one.x, one.y)) > _LURE for one in self.shown)
        ]
        self._wait = _EVERY_SECONDS if free else 1.0
        if not free:
            return []
        named = troubled(assessment, "idle")
        unfrozen = [one for one in players if one.role != "frozen"]
        idle = [one for one in unfrozen if one.id in named or one.stats.is_idle]
        if idle:
            idler = max(idle, key=lambda one: (one.id in named, one.stats.still))
            place = min(free, key=lambda to: abs(math.dist(to, idler.place) - _LURE))
            kinds = [kind for kind in _LASTS_SECONDS if _helps(kind, idler)]
            event = Event(t, "power_up_placed", "idle", idler.id)
        else:
            place = min(free, key=lambda to: _farthest(to, players))
            kinds, event = list(_LASTS_SECONDS), Event(t, "power_up_placed", "gathering")
        self._lying.append(_Lying(PowerUp(self._rng.choice(kinds), *place)))
        return [event]


def _farthest(place: Point, players: list[TagPlayer]) -> float:
    return max(math.dist(place, one.place) for one in players)


def _helps(kind: Power, player: TagPlayer) -> bool:
    return player.role == ("tagger" if kind == "bigger" else "runner")


def _taker(power_up: PowerUp, players: list[TagPlayer]) -> TagPlayer | None:
    place = power_up.x, power_up.y
    helped = [one for one in players if _helps(power_up.kind, one) and one.track.measured]
    takers = [one for one in helped if math.dist(place, one.place) < one.radius]
    return min(takers, key=lambda one: math.dist(place, one.place), default=None)
