"""The simulated playground that a demo runs in."""

from collections.abc import Callable
from dataclasses import dataclass

from appliance.perception.background import learn_background
from appliance.perception.tracker import Tracker
from appliance.scene import Scene
from appliance.simulation.paths import Followers, Path
from appliance.simulation.people import Crowd
from appliance.simulation.players import Players
from appliance.simulation.rig import SimulatedRig
from appliance.site import Site
from native.compiling import Records


@dataclass(frozen=True)
class Playground:
    site: Site
    seed: int
    players: int
    paths: list[Path] | None = None  # to follow, in place of players who choose their own
    relay: Callable[[Scene], None] | None = None  # is shown each scene too

    def populate(self) -> tuple[Crowd, SimulatedRig]:
        crowd: Crowd = (
            Followers(self.paths, self.seed)
            if self.paths
            else Players(self.site.field, self.players, self.seed)
        )
        rig = SimulatedRig(self.site, crowd, self.seed)
        return _Relayed(crowd, self.relay) if self.relay else crowd, rig


@dataclass(frozen=True)
class _Relayed:
    crowd: Crowd
    relay: Callable[[Scene], None]

    def at(self, t: float) -> Records:
        return self.crowd.at(t)

    def watch(self, scene: Scene) -> None:
        self.crowd.watch(scene)
        self.relay(scene)


def commissioned_tracker(rig: SimulatedRig) -> Tracker:
    """A tracker that has seen the empty room, as after an installer's visit."""
    backgrounds = [
        learn_background(camera, rig.empty_room(sensor))
        for sensor, camera in enumerate(rig.cameras)
    ]
    return Tracker(rig.cameras, backgrounds)
