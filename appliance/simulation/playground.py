"""The simulated playground that a demo runs in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.behaviour.units import require_known_units
from appliance.model.errors import UserError
from appliance.perception.background import learn_background
from appliance.perception.tracker import Tracker
from appliance.simulation.paths import Followers, TimedPath, fitted
from appliance.simulation.people import Crowd
from appliance.simulation.players import ATHLETES, Players
from appliance.simulation.rig import SimulatedRig
from appliance.site.schema import PlayField, Site
from appliance.storage.tables.tracks import read_clips


@dataclass(frozen=True)
class Playground:
    site: Site
    seed: int
    players: int
    paths: list[TimedPath] | None = None  # to follow, in place of players who choose their own
    slow: int = 0  # so many of the players move as in a wheelchair
    lesson: str | None = None  # that staff start at once

    def populate(self) -> tuple[Crowd, SimulatedRig]:
        crowd: Crowd = (
            Followers(self.paths, self.seed)
            if self.paths
            else Players(
                self.site.field, self.players, self.seed, ATHLETES._replace(slow=self.slow)
            )
        )
        return crowd, SimulatedRig(self.site, crowd, self.seed)


def commissioned_tracker(rig: SimulatedRig) -> Tracker:
    """A tracker that has seen the empty room, as after an installer's visit."""
    backgrounds = [
        learn_background(camera, rig.empty_room(sensor))
        for sensor, camera in enumerate(rig.cameras)
    ]
    return Tracker(rig.cameras, backgrounds)


def followed_paths(file: Path, field: PlayField, most_at_once: int) -> list[TimedPath]:
    clip = read_clips(file)[0]
    require_known_units([clip], str(file), excused=("scale", "speed"))  # it is fitted to the field
    found = clip.paths()
    starts, ends = (np.sort([path[row, 0] for path in found]) for row in (0, -1))
    at_once = int((np.arange(1, len(found) + 1) - np.searchsorted(ends, starts)).max())
    if at_once > most_at_once:
        raise UserError(
            f"{file} has {at_once} players at once, and the demo takes {most_at_once} at most. "
            "If it holds several games, give each its own value in a `session` column."
        )
    return fitted(found, field)
