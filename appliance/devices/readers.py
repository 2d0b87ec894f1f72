"""Frames for a command: a running engine's, or from Kinects that it opens itself."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from appliance.devices.mailbox import SharedFrames, Tap
from appliance.devices.supervisor import Kinects
from appliance.ipc.frame_subscription import FrameLoan
from appliance.model.frames import KINECT_SHAPE
from appliance.site.schema import Sensor


def taps_of(loan: FrameLoan) -> list[Tap]:
    return list(map(Tap, loan.memories, loan.rig.shapes))


@contextmanager
def own_taps(sensors: Sequence[Sensor]) -> Iterator[list[Tap]]:
    with closing(SharedFrames([KINECT_SHAPE] * len(sensors))) as frames:
        taps = [Tap(one.readable_memory, one.shape) for one in frames.mailboxes]
        with closing(Kinects(sensors, frames.mailboxes)):
            yield taps
