"""Frames for a command: a running engine's, or from Kinects that it opens itself."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from appliance.devices.kinects import Kinects
from appliance.devices.mailbox import Tap
from appliance.devices.shared_frames import SharedFrames
from appliance.frames import KINECT_SHAPE
from appliance.link.loan import FrameLoan
from appliance.site import Sensor


def taps_of(loan: FrameLoan) -> list[Tap]:
    return list(map(Tap, loan.memories, loan.rig.shapes))


@contextmanager
def own_taps(sensors: Sequence[Sensor]) -> Iterator[list[Tap]]:
    with closing(SharedFrames([KINECT_SHAPE] * len(sensors))) as frames:
        taps = [Tap(one.readable_memory, one.shape) for one in frames.mailboxes]
        with closing(Kinects(sensors, frames.mailboxes)):
            yield taps
