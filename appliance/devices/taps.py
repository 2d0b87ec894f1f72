"""Frames for a command: a running engine's, or from Kinects that it opens itself."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from appliance.devices.kinects import Kinects
from appliance.devices.mailbox import Tap
from appliance.devices.shared_frames import SharedFrames
from appliance.frames import KINECT_SHAPE, Depth
from appliance.link import FrameLoan
from appliance.site import Sensor


class CountingTap(Tap):
    missed = 0  # frames that came and went between two looks

    def take(self) -> Iterator[tuple[float, Depth]]:
        before = self._taken
        frames = list(super().take())
        self.missed += self._taken - before - len(frames)
        return iter(frames)


def taps_of(loan: FrameLoan) -> list[CountingTap]:
    return list(map(CountingTap, loan.memories, loan.rig.shapes))


@contextmanager
def own_taps(sensors: Sequence[Sensor]) -> Iterator[list[CountingTap]]:
    with closing(SharedFrames([KINECT_SHAPE] * len(sensors))) as frames:
        taps = [CountingTap(one.readable_memory, one.shape) for one in frames.mailboxes]
        with closing(Kinects(sensors, frames.mailboxes)):
            yield taps
