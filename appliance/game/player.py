"""What the game knows of someone who plays."""

import math
from dataclasses import dataclass, field

from appliance.model.scene import Circle, Point, Power, Role
from appliance.model.tracks import Track

Move = tuple[Track | None, Track]
"""A player at the last tick, if they were there, and now."""

PROTECTION_SECONDS = 2.0  # the tag paper, section 5
HANDOVER_SECONDS = 0.5  # before a tagger can tag, after getting the role or tagging

_IDLE_SECONDS = 5.0
_PARTED = 0.1  # metres between circles, which the tracker's noise does not reach
_OUT_OF_HUDDLE = 1.0  # metres moved, so that clinging to the tagger is no refuge


def first_touch(one: Move, other: Move, reach: float) -> float | None:
    """How far through the tick, 0 to 1, two players came within reach; None if they did not.

    Guessed positions never touch, so the path counts only if both its ends were measured.
    """
    (one_before, one_now), (other_before, other_now) = one, other
    if not (one_now.measured and other_now.measured):
        return None
    end_x, end_y = other_now.x - one_now.x, other_now.y - one_now.y
    if not (one_before and one_before.measured and other_before and other_before.measured):
        return 1.0 if math.hypot(end_x, end_y) <= reach else None
    x, y = other_before.x - one_before.x, other_before.y - one_before.y
    excess = x * x + y * y - reach * reach
    if excess <= 0:
        return 0.0
    dx, dy = end_x - x, end_y - y
    closing, travel = -(x * dx + y * dy), dx * dx + dy * dy
    discriminant = closing * closing - travel * excess
    if closing <= 0 or discriminant < 0:
        return None
    share = (closing - math.sqrt(discriminant)) / travel
    return share if share <= 1 else None


@dataclass
class PlayerStats:
    """How play has gone for a player, as steering sees it."""

    burden: float = 0.0  # seconds as tagger lately, beyond an equal share
    chased: float = 0.0  # seconds lately
    unchased: float = 0.0  # seconds on end
    still: float = 0.0  # likewise
    power: Power | None = None
    power_left: float = 0.0  # its share, 0 to 1
    glow: float = 0.0
    streak: float = 0.0

    @property
    def is_idle(self) -> bool:
        return self.still >= _IDLE_SECONDS


@dataclass(eq=False)
class Player:
    track: Track
    joined_at: float
    radius: float
    seen_at: float
    seen: Track  # as last measured
    before: Track | None = None
    role: Role = "runner"
    role_since: float = -math.inf
    seconds_in_role: float = 0.0  # seconds of play since the role changed, or they last tagged
    as_tagger: float = 0.0  # seconds in all
    protected_until: float = -math.inf
    stats: PlayerStats = field(default_factory=PlayerStats)
    _ready_at: float = -math.inf
    _set_off_from: Point = (0.0, 0.0)
    _huddle: dict["Player", float] = field(default_factory=dict)  # and how far off each must get

    @property
    def id(self) -> int:
        return self.track.id

    @property
    def place(self) -> Point:
        return self.track.x, self.track.y

    @property
    def speed(self) -> float:
        return math.hypot(self.track.vx, self.track.vy)

    @property
    def step(self) -> Move:
        return self.before, self.track

    def become(self, role: Role, t: float) -> None:
        """Whoever turns runner is protected. A power-up is lost with the role that it helped."""
        self.role, self.role_since, self.seconds_in_role = role, t, 0.0
        self.protected_until = t + PROTECTION_SECONDS if role == "runner" else -math.inf
        self.stats.power = None

    def is_fair_game(self, t: float) -> bool:
        return self.role == "runner" and t >= self.protected_until and self.stats.power != "shield"

    def gap_to(self, other: "Player") -> float:
        return math.dist(self.place, other.place) - self.radius - other.radius

    def touches(self, other: "Player") -> float | None:
        """How far through the tick their circles met, if they did."""
        return first_touch(self.step, other.step, self.radius + other.radius)

    def set_off(self, t: float, players: list["Player"]) -> None:
        """A tagger spares those whom they touch already, or tags would run through a huddle."""
        self._ready_at, self._set_off_from = t + HANDOVER_SECONDS, self.place
        self._huddle = {
            one: self.radius + one.radius + _PARTED
            for one in players
            if one is not self and self.gap_to(one) <= 0
        }

    def prey_among(self, t: float, runners: list["Player"]) -> list["Player"]:
        """Whom this tagger may tag now."""
        is_in_huddle = math.dist(self.place, self._set_off_from) < _OUT_OF_HUDDLE
        self._huddle = {
            one: far
            for one, far in self._huddle.items()
            if is_in_huddle and min(math.dist(self.place, one.place), self._was_from(one)) < far
        }
        return [one for one in runners if one not in self._huddle] if t >= self._ready_at else []

    def _was_from(self, other: "Player") -> float:
        """A tick ago, since a touch anywhere along the step counts."""
        return math.dist((self.before or self.track)[1:3], (other.before or other.track)[1:3])

    def circle(self, t: float) -> Circle:
        track, stats = self.track, self.stats
        return Circle(
            *track[:5],
            self.radius,
            self.role,
            max(0.0, self.protected_until - t) / PROTECTION_SECONDS,
            track.measured,
            stats.power_left if stats.power == "shield" else 0.0,
            stats.glow,
            stats.streak,
        )
