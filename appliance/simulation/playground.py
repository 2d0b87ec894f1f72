"""The simulated playground that a demo runs in."""

from dataclasses import dataclass

from appliance.perception.background import learn_background
from appliance.perception.tracker import Tracker
from appliance.simulation.paths import Followers, Path
from appliance.simulation.people import Crowd
from appliance.simulation.players import Players
from appliance.simulation.rig import SimulatedRig
from appliance.site.schema import Site


@dataclass(frozen=True)
class Playground:
    site: Site
    seed: int
    players: int
    paths: list[Path] | None = None  # to follow, in place of players who choose their own

    def populate(self) -> tuple[Crowd, SimulatedRig]:
        crowd: Crowd = (
            Followers(self.paths, self.seed)
            if self.paths
            else Players(self.site.field, self.players, self.seed)
        )
        return crowd, SimulatedRig(self.site, crowd, self.seed)


def commissioned_tracker(rig: SimulatedRig) -> Tracker:
    """A tracker that has seen the empty room, as after an installer's visit."""
    backgrounds = [
        learn_background(camera, rig.empty_room(sensor))
        for sensor, camera in enumerate(rig.cameras)
    ]
    return Tracker(rig.cameras, backgrounds)
