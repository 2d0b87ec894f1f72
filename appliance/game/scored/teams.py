"""Two teams that are equal in number, and as near as can be in speed."""

import math
import random
from collections.abc import Mapping, Sequence

from appliance.game.scored.player import Contestant
from appliance.model.scene import TEAMS, Team

_LEAST_SPEED = 0.5  # m/s, for someone who has hardly moved yet
_UNEVEN_SECONDS = 3.0  # a lost track is back sooner
_USEFUL = 1.1, 1.6  # m/s; a slower child has help already, and a sprint gains nothing
_CATCHING_UP, _FEW_POINTS = 5.0, 15  # so a team that trails by 48 to 52 has a boost of 1.2
_MOST_BOOST = 1.7


def strength(player: Contestant) -> float:
    return max(player.person.top_speed, _LEAST_SPEED)


class Teams:
    """Sets each player's `team` and `boost`."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self._even_at = rng, -math.inf
        # By look, which a child keeps when their track is lost and found under another id.
        self._teams: dict[int, Team] = {}

    def clear(self) -> None:
        self._teams = {}

    def update(
        self, t: float, players: Sequence[Contestant], points: Mapping[Team | None, int]
    ) -> None:
        is_first_deal = not self._teams
        for player in players:
            player.team = self._teams.get(player.person.look)
        newcomers = [one for one in players if not one.team]
        self._rng.shuffle(newcomers)
        for player in sorted(newcomers, key=strength, reverse=True):
            sides = self._rng.sample(TEAMS, 2)
            player.team = min(sides, key=lambda team: _size_and_strength(players, team))
        if is_first_deal:
            _swap_until_even(players)
        self._keep_sizes_even(t, players)
        _boost_the_weaker(players, points)
        self._teams |= {one.person.look: one.team for one in players if one.team}

    def _keep_sizes_even(self, t: float, players: Sequence[Contestant]) -> None:
        """Whoever best evens out the speeds changes sides."""
        (few, weak, small), (many, strong, large) = sorted(
            (*_size_and_strength(players, team), team) for team in TEAMS
        )
        if many - few < 2:
            self._even_at = t
        elif t - self._even_at >= _UNEVEN_SECONDS:
            movers = (one for one in players if one.team == large)
            min(movers, key=lambda one: abs(strong - weak - 2 * strength(one))).team = small


def _boost_the_weaker(players: Sequence[Contestant], points: Mapping[Team | None, int]) -> None:
    """It makes up for what no deal can even out, such as an odd number, or more skill."""
    totals = dict.fromkeys((one.team for one in players), 0.0)
    for player in players:
        totals[player.team] += min(max(strength(player), _USEFUL[0]), _USEFUL[1])
    scored = sum(points.values()) + _FEW_POINTS
    wanted = {
        team: math.exp(-_CATCHING_UP * points.get(team, 0) / scored) / math.sqrt(total)
        for team, total in totals.items()
    }
    for player in players:
        player.boost = min(wanted[player.team] / min(wanted.values()), _MOST_BOOST)


def _size_and_strength(players: Sequence[Contestant], team: Team) -> tuple[int, float]:
    strengths = [strength(one) for one in players if one.team == team]
    return len(strengths), sum(strengths)


def _swap_until_even(players: Sequence[Contestant]) -> None:
    for _ in range(2):
        blue, orange = ([(strength(p), p) for p in players if p.team == team] for team in TEAMS)
        lead = sum(speed for speed, _ in blue) - sum(speed for speed, _ in orange)
        swaps = ((abs(lead - 2 * (a - b)), p, q) for a, p in blue for b, q in orange)
        best = min(swaps, key=lambda swap: swap[0], default=None)
        if best and best[0] < abs(lead):
            _, one, other = best
            one.team, other.team = other.team, one.team
