"""What each kind of depth camera is like. Detection, planning and simulation all read it here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # every command imports this for its options, and `status` must start quickly
    from appliance.model.frames import Shape
    from native.arrays import Floats


@dataclass(frozen=True)
class SensorModel:
    name: str
    title: str  # in a parts list
    cable: str
    cable_reach: float  # metres, to its computer
    shape: Shape
    focal: tuple[float, float]  # pixels, across and down
    centre: tuple[float, float]
    blind_shares: tuple[float, float]  # of the columns, at the left and the right, with no reading
    period: float  # seconds from one frame to the next
    nearest: float  # metres, within which it reads nothing
    farthest: float  # metres, beyond which its readings mean little
    head_range: float  # metres of depth, beyond which a child's head is lost in the noise
    highest_mount: float  # from higher up, a child's head is out of range
    noise: tuple[float, float]  # metres, and metres for each square metre of depth
    warp: tuple[float, float]  # likewise
    png_bytes: int  # of a recorded frame of the floor, from 5 m
    baseline: float | None = None  # metres between a stereo camera's two lenses
    has_fixed_centre: bool = False  # all cameras of this model have the same one

    def noise_margin(self, depth: Floats) -> Floats:
        """How far before a surface its readings may fall."""
        return self.noise[0] + self.noise[1] * depth**2

    def warp_margin(self, depth: Floats) -> Floats:
        """What to add to that where the surface was not measured, for the warp and the pose."""
        return self.warp[0] + self.warp[1] * depth**2


KINECT_V1 = SensorModel(
    name="kinect-v1",
    title="Kinect v1, with its 12 V supply and a USB controller of its own",
    cable="USB 2",
    cable_reach=20.0,  # through active extenders
    shape=(480, 640),
    focal=(575.8, 575.8),
    centre=(314.5, 235.5),  # the depth image lies 5 and 4 pixels off the infrared one
    blind_shares=(0.0, 8 / 640),
    period=2_002_155 / 60e6,  # in ticks of its 60 MHz clock
    nearest=0.5,
    farthest=9.0,
    head_range=5.3,
    highest_mount=5.3,
    noise=(0.04, 0.0025),
    warp=(0.04, 0.0055),
    png_bytes=130_000,
    has_fixed_centre=True,
)

# Stereo noise is depth squared x matching error / (focal length x baseline). The margins allow for
# three and a half times an error of 0.15 pixels.
REALSENSE_D455 = SensorModel(
    name="realsense-d455",
    title="RealSense D455 or D456",
    cable="USB 3",
    cable_reach=3.0,
    shape=(480, 848),
    focal=(430.0, 430.0),
    centre=(423.5, 239.5),
    blind_shares=(24 / 848, 0.0),
    period=1 / 60,
    nearest=0.6,
    farthest=10.0,
    head_range=5.4,
    highest_mount=5.3,
    noise=(0.02, 0.013),
    warp=(0.04, 0.006),
    png_bytes=320_000,  # simulated
    baseline=0.095,
)

REALSENSE_D435 = replace(
    REALSENSE_D455,
    name="realsense-d435",
    title="RealSense D435",
    nearest=0.3,
    farthest=7.0,
    head_range=4.2,
    highest_mount=3.8,
    noise=(0.02, 0.025),
    warp=(0.04, 0.011),
    baseline=0.05,
)

MODELS = {model.name: model for model in (KINECT_V1, REALSENSE_D455, REALSENSE_D435)}
