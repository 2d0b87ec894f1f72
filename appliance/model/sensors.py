"""What each kind of depth camera is like. Detection, planning and simulation all read it here."""

from dataclasses import dataclass

from appliance.model.frames import Shape
from native.arrays import Floats


@dataclass(frozen=True)
class SensorModel:
    name: str
    shape: Shape
    focal: float  # pixels
    centre: tuple[float, float]
    blind_share: float  # of the columns, at the right, which never give a reading
    period: float  # seconds from one frame to the next
    farthest: float  # metres, beyond which its readings mean little
    highest_mount: float  # from higher up, a child's head is out of range
    noise: tuple[float, float]  # metres, and metres for each square metre of depth
    warp: tuple[float, float]  # likewise

    def noise_margin(self, depth: Floats) -> Floats:
        """How far before a surface its readings may fall."""
        return self.noise[0] + self.noise[1] * depth**2

    def warp_margin(self, depth: Floats) -> Floats:
        """What to add to that where the surface was not measured, for the warp and the pose."""
        return self.warp[0] + self.warp[1] * depth**2


KINECT_V1 = SensorModel(
    name="kinect-v1",
    shape=(480, 640),
    focal=575.8,
    centre=(314.5, 235.5),  # the depth image lies 5 and 4 pixels off the infrared one
    blind_share=8 / 640,
    period=2_002_155 / 60e6,  # in ticks of its 60 MHz clock
    farthest=9.0,
    highest_mount=5.3,
    noise=(0.04, 0.0025),
    warp=(0.04, 0.0055),
)
