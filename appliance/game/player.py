"""Someone who plays, in any game, and when circles touch."""

import math
from dataclasses import dataclass
from typing import Any

from appliance.game.attendance import Person
from appliance.model.scene import Circle, Point, Role
from appliance.model.tracks import Track

_KEEPING_UP, _FAR_SLOWER = 0.6, 0.3  # of the top speed of the faster half

Move = tuple[Track | None, Track]
"""A player at the last tick, if they were there, and now."""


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


@dataclass(eq=False)
class Player:
    """A track that takes part in play. Each game adds its own state in a subclass."""

    person: Person
    track: Track
    joined_at: float
    radius: float
    active_at: float = -math.inf
    before: Track | None = None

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

    @property
    def must_stand(self) -> bool:
        """Whoever the rules keep still is no spectator."""
        return False

    @property
    def slowness(self) -> float:
        """0 for anyone who keeps up with the group, and 1 for someone who is far slower."""
        return min(max((_KEEPING_UP - self.person.ability) / (_KEEPING_UP - _FAR_SLOWER), 0.0), 1.0)

    def drawn_as(self, role: Role, protection: float = 0.0, **looks: Any) -> Circle:
        """Their circle, with their own colour and picture."""
        track, look = self.track, self.person.look
        return Circle(*track[:5], self.radius, role, protection, track.measured, look=look, **looks)

    def gap_to(self, other: "Player") -> float:
        return math.dist(self.place, other.place) - self.radius - other.radius

    def touches(self, other: "Player") -> float | None:
        """How far through the tick their circles met, if they did."""
        return first_touch(self.step, other.step, self.radius + other.radius)
