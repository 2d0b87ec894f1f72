"""A site's sensors, each on its own beat, looking at a simulated crowd."""

from collections.abc import Callable, Iterator

import numpy as np

from appliance.model.frames import Frame, Shape
from appliance.simulation.bodies import body_capsules
from appliance.simulation.people import Crowd
from appliance.simulation.sensor import Room, SimulatedSensor
from appliance.site.camera import Camera
from appliance.site.schema import Site
from native.arrays import Depth, Floats, Records
from native.raycast import CAPSULE_COLUMNS

Props = Callable[[float], Floats]
"""The capsules of things that are not people, at a time."""

_NOTHING = np.zeros((0, CAPSULE_COLUMNS))


class SimulatedRig:
    def __init__(
        self,
        site: Site,
        crowd: Crowd,
        seed: int,
        room: Room | None = None,
        props: Props = lambda _: _NOTHING,
        shape: Shape | None = None,
        bodies: Callable[[Records], Floats] = body_capsules,
    ) -> None:
        rng = np.random.default_rng(seed)
        self._crowd, self._props, self._bodies = crowd, props, bodies
        self.cameras = [Camera.of(sensor, shape) for sensor in site.sensors]
        self._kinects = [
            SimulatedSensor(camera, room or Room(), *rng.spawn(1)) for camera in self.cameras
        ]
        self._periods = np.array([sensor.sensor_model.period for sensor in site.sensors])
        self._due = rng.uniform(0, self._periods)

    @property
    def next_due(self) -> float:
        return float(self._due.min())

    def empty_room(self, sensor: int) -> list[Depth]:
        """What an installer would capture before letting anyone in."""
        return [self._kinects[sensor].capture(_NOTHING) for _ in range(15)]

    def frames_until(self, deadline: float) -> Iterator[Frame]:
        while (t := self.next_due) <= deadline:
            sensor = int(self._due.argmin())
            self._due[sensor] += self._periods[sensor]
            capsules = np.vstack([self._bodies(self._crowd.at(t)), self._props(t)])
            yield Frame(sensor, t, self._kinects[sensor].capture(capsules))

    def skip_to(self, t: float) -> None:
        """Lose the frames that were due before t, as a busy USB bus would."""
        self._due += np.ceil(np.maximum(t - self._due, 0.0) / self._periods) * self._periods
