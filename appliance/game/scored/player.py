"""A player as the rules of a game with a score see them."""

from dataclasses import dataclass

from appliance.game.player import Player
from appliance.model.scene import Team

_SLOW_REACH = 0.5  # of their radius, by which a far slower child reaches beyond their circle


@dataclass(eq=False)
class Contestant(Player):
    """Places are complex numbers, in metres, so `abs(a - b)` is a distance."""

    team: Team | None = None
    is_hollow: bool = False  # their circle is drawn as a ring
    boost: float = 1.0  # over 1 in the weaker team

    @property
    def at(self) -> complex:
        return complex(self.track.x, self.track.y)

    @property
    def velocity(self) -> complex:
        return complex(self.track.vx, self.track.vy)

    @property
    def reach(self) -> float:
        """It is not drawn, so that nothing marks a slow child or the weaker team."""
        return self.radius * self.boost * (1 + _SLOW_REACH * self.slowness)

    def reaches(self, at: complex, radius: float = 0.0) -> bool:
        """Whether they touch a disc there. A guessed position touches nothing."""
        return self.track.measured and abs(at - self.at) <= self.reach + radius
