"""What simulated players make of the floor. Like children, they know nothing else of the game."""

import numpy as np

from appliance.model.scene import Scene
from appliance.site.camera import Floats

_OWN_CIRCLE = 0.6  # a player takes the nearest circle within this for their own


class Noticed:
    """Players are counted by their rows, since they cannot see the tracker's ids."""

    def __init__(self, scene: Scene, positions: Floats) -> None:
        self.scene = scene
        self.is_tagger, self.is_frozen, self.is_safe = np.zeros((3, len(positions)), bool)
        self.radius = np.zeros(len(positions))
        owners = {}
        if len(positions) and scene.circles:
            offsets = np.array([(one.x, one.y) for one in scene.circles])[:, None] - positions
            distances = np.hypot(offsets[..., 0], offsets[..., 1])
            for circle, owner, distance in zip(
                scene.circles, distances.argmin(axis=1), distances.min(axis=1), strict=True
            ):
                if distance < _OWN_CIRCLE:
                    owners[circle.id], self.radius[owner] = int(owner), circle.radius
                    self.is_tagger[owner] = circle.role == "tagger"
                    self.is_frozen[owner] = circle.role == "frozen"
                    self.is_safe[owner] = circle.protection > 0 or circle.shield > 0
        self.arrows = {owners[a]: owners[b] for a, b in scene.arrows if {a, b} <= owners.keys()}

    def power_ups_for(self, player: int) -> Floats:
        """Where those lie that would help."""
        useful = [
            (one.x, one.y)
            for one in self.scene.power_ups
            if (one.kind == "bigger") == self.is_tagger[player]
        ]
        return np.reshape(useful, (-1, 2))
