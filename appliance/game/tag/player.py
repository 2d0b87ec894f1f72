"""What tag knows of a player: their role, their protection, and how play has gone for them."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from appliance.game.player import Player
from appliance.model.scene import Circle, Point, Power, Role

HANDOVER_SECONDS = 0.5  # before a tagger can tag, after getting the role or tagging
PROTECTION_SECONDS = 2.0  # the tag paper, section 5

_IDLE_SECONDS = 5.0
_PARTED = 0.1  # metres between circles, which the tracker's noise does not reach
_OUT_OF_HUDDLE = 1.0  # metres moved, so that clinging to the tagger is no refuge


class _Timer(NamedTuple):
    since: float = -math.inf
    seconds: float = 1.0

    def share_left(self, t: float) -> float:
        return max(self.since + self.seconds - t, 0.0) / self.seconds


@dataclass
class PlayerStats:
    """How play has gone for a player, as steering sees it."""

    burden: float = 0.0  # seconds as tagger lately, beyond an equal share
    surplus: float = 0.0  # the seconds as runner that would even that out
    chased: float = 0.0  # seconds lately
    unchased: float = 0.0  # seconds on end
    still: float = 0.0  # likewise
    busy_until: float = -math.inf  # when the tags that they were in have been made up for
    power: Power | None = None
    power_left: float = 0.0  # its share, 0 to 1
    glow: float = 0.0
    streak: float = 0.0

    @property
    def is_idle(self) -> bool:
        return self.still >= _IDLE_SECONDS


@dataclass(eq=False)
class TagPlayer(Player):
    role: Role = "runner"
    role_since: float = -math.inf
    seconds_in_role: float = 0.0  # of play, since the role changed or they last tagged
    as_tagger: float = 0.0  # seconds in all
    stats: PlayerStats = field(default_factory=PlayerStats)
    _wait: _Timer = field(default_factory=_Timer)
    _set_off_from: Point = (0.0, 0.0)
    _huddle: dict["TagPlayer", float] = field(default_factory=dict)  # and how far off each must get

    def __post_init__(self) -> None:
        self.protect(self.joined_at, PROTECTION_SECONDS)

    @property
    def must_stand(self) -> bool:
        return self.role == "frozen"

    def become(self, role: Role, t: float) -> None:
        """Whoever turns runner is protected. A power-up is lost with the role that it helped."""
        self.role, self.role_since, self.seconds_in_role = role, t, 0.0
        self.protect(t if role == "runner" else -math.inf, PROTECTION_SECONDS)
        self.stats.power = None

    def is_fair_game(self, t: float) -> bool:
        is_safe = self._protection.share_left(t) or self.stats.power == "shield"
        return self.role == "runner" and not is_safe

    def set_off(self, t: float, players: list["TagPlayer"]) -> None:
        """A tagger spares those whom they touch already, or tags would run through a huddle."""
        self.hold_back(t, HANDOVER_SECONDS)
        self._set_off_from = self.place
        self._huddle = {
            one: self.radius + one.radius + _PARTED
            for one in players
            if one is not self and self.gap_to(one) <= 0
        }

    def prey_among(self, t: float, runners: list["TagPlayer"]) -> list["TagPlayer"]:
        """Whom this tagger may tag now."""
        is_in_huddle = math.dist(self.place, self._set_off_from) < _OUT_OF_HUDDLE
        self._huddle = {
            one: far
            for one, far in self._huddle.items()
            if is_in_huddle and min(math.dist(self.place, one.place), self._was_from(one)) < far
        }
        return (
            [] if self._wait.share_left(t) else [one for one in runners if one not in self._huddle]
        )

    def _was_from(self, other: "TagPlayer") -> float:
        """Their distance a tick ago, since a touch anywhere along the step counts."""
        return math.dist((self.before or self.track)[1:3], (other.before or other.track)[1:3])

    def protect(self, t: float, seconds: float) -> None:
        self._protection = _Timer(t, seconds)

    def hold_back(self, t: float, seconds: float) -> None:
        """A tagger cannot tag for so long."""
        self._wait = _Timer(t, seconds)

    def wait_left(self, t: float) -> float:
        return self._wait.share_left(t) * self._wait.seconds if self.role == "tagger" else 0.0

    def circle(self, t: float) -> Circle:
        stats = self.stats
        return self.drawn_as(
            self.role,
            self._protection.share_left(t),
            shield=stats.power_left if stats.power == "shield" else 0.0,
            glow=stats.glow,
            streak=stats.streak,
            must_wait=self.wait_left(t) > 0,
        )
