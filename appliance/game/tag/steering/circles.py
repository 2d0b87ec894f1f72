"""Circles that adapt. A large one helps a tagger, and is a handicap to a runner."""

import math

from appliance.game.roster import Roster
from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.stats import troubled
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event, Kind
from appliance.site.schema import Site

# As shares of the site's radius. At the default, two of the smallest touch before bodies do.
_SMALLEST, _LARGEST = 0.75, 2.8
_CLEAR_OF_BODY = 0.28  # metres, however full the field is
_HELP, _HANDICAP = 1.2, 1.2
_PACE_GROWTH = 0.5
_POWERS = {"bigger": 1.5, "smaller": _SMALLEST}

_FULL_BURDEN_SECONDS = 6.0
_PATIENCE_SECONDS = 3.0  # of a spell, after which circles grow
_LATE_SECONDS = 1.0  # more, after which those of all runners do
_LONG_WAIT_SECONDS = 1.0
_TAGGER_GROWTH, _RUNNER_GROWTH = 0.3, 0.2  # a second
_GROWING_SPEED, _SHRINKING_SPEED = 0.4, 1.5  # metres a second; a runner can back away from growth
_REACHING_SPEED = 1.2  # more for a slow tagger, whose rim then comes on no faster than a runner
_CROWDED_CUT, _REACH = 0.35, 0.5  # of the largest circle, on a full field and for a slow tagger
_NOTABLE, _PLAIN = 0.2, 0.05  # departures from the usual size that begin and end a logged change


class Circles:
    def __init__(self, site: Site, roster: Roster[TagPlayer]) -> None:
        self._roster, self._radius, self._size = roster, site.game.radius, site.field.size
        self._smallest = min(_SMALLEST * site.game.radius, _CLEAR_OF_BODY)
        self._scales: dict[TagPlayer, float] = {}
        self._logged: dict[TagPlayer, tuple[Kind, str]] = {}

    def clear(self) -> None:
        self._scales, self._logged = {}, {}

    def balance(
        self, t: float, players: list[TagPlayer], assessment: PlayAssessment
    ) -> list[Event]:
        """Choose each circle's size, so that everyone is tagger about as long."""
        events, struggling = [], troubled(assessment, "cannot_catch")
        logged, self._logged, self._scales = self._logged, {}, {}
        longest = max((one.seconds_in_role for one in players if one.role == "tagger"), default=0.0)
        for player in players:
            scale, cause = _scale(player, player.id in struggling, longest)
            if player.wait_left(t) > _LONG_WAIT_SECONDS:  # a large sun would only be in the way
                scale = min(scale, 1.0)
            self._scales[player], before = scale, logged.get(player)
            if abs(scale - 1) >= _NOTABLE:
                change: tuple[Kind, str] = "circle_grown" if scale > 1 else "circle_shrunk", cause
                self._logged[player] = change
                events += [Event(t, *change, player.id)] if change != before else []
            elif before and abs(scale - 1) > _PLAIN:
                self._logged[player] = before
            elif before:
                events.append(Event(t, "circle_restored", "even", player.id))
        return events

    def resize(self, dt: float, players: list[TagPlayer], pace: float) -> None:
        radius = self._roster.radius
        smallest = max(_SMALLEST * radius, self._smallest)
        for player in players:
            is_tagger = player.role == "tagger"
            scale = self._scales.get(player, 1.0) + _PACE_GROWTH * pace * is_tagger
            if player.stats.power == "smaller":
                scale = min(scale, 1.0)
            scale *= _POWERS.get(player.stats.power or "", 1.0)
            reach = player.slowness * is_tagger  # what a slow tagger lacks in speed
            largest = max(self._largest(len(players), reach), radius)
            change = min(max(scale * radius, smallest), largest) - player.radius
            growth = (_GROWING_SPEED + _REACHING_SPEED * reach) * dt
            player.radius += min(max(change, -_SHRINKING_SPEED * dt), growth)

    def _largest(self, players: int, reach: float) -> float:
        """A small or full field must keep room to run in."""
        own_share = math.sqrt(math.prod(self._size) / max(players, 1) / math.pi)
        own_share *= 1 - _CROWDED_CUT * self._roster.crowding + _REACH * reach
        return min(_LARGEST * self._radius, min(self._size) / 4, own_share)


def _scale(player: TagPlayer, is_struggling: bool, longest_spell: float) -> tuple[float, str]:
    """A circle's size as a share of the usual, and the reason for it."""
    burden = min(max(player.stats.burden / _FULL_BURDEN_SECONDS, -1.0), 1.0)
    burden += (1 - burden) * player.slowness  # they need the help before they have suffered
    if player.role == "frozen":
        return 1.0, "even"
    if player.role == "runner":
        overdue = max(longest_spell - _PATIENCE_SECONDS, 0.0)
        # Once burdens are even nobody has a handicap, so a very long spell grows all who are able.
        late = _RUNNER_GROWTH * max(overdue - _LATE_SECONDS, 0.0) * (1 - burden)
        if burden > 0:
            return 1 - (1 - _SMALLEST) * burden + late, "long_spell" if late else "often_tagger"
        return 1 - (_HANDICAP + _RUNNER_GROWTH * overdue) * burden + late, "strong_runner"
    if is_struggling:
        return _LARGEST, "cannot_catch"
    growth = _TAGGER_GROWTH * max(player.seconds_in_role - _PATIENCE_SECONDS, 0.0)
    if burden > 0:
        growth += _LARGEST * player.slowness
        return 1 + _HELP * burden + growth, "long_spell" if growth else "often_tagger"
    scale = 1 + (1 - _SMALLEST) * burden + growth
    return scale, "long_spell" if scale > 1 else "strong_runner"
