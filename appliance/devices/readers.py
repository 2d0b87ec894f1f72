"""Frames for a command: a running engine's, or from Kinects that it opens itself."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from appliance.devices.mailbox import PassiveReader, SharedFrames
from appliance.devices.supervisor import Cameras
from appliance.ipc.frame_subscription import FrameSubscription
from appliance.model.frames import KINECT_SHAPE
from appliance.site.schema import Sensor


def readers_of(subscription: FrameSubscription) -> list[PassiveReader]:
    return list(map(PassiveReader, subscription.memories, subscription.rig.shapes))


@contextmanager
def own_readers(sensors: Sequence[Sensor]) -> Iterator[list[PassiveReader]]:
    with closing(SharedFrames([KINECT_SHAPE] * len(sensors))) as frames:
        readers = [PassiveReader(one.readable_memory, one.shape) for one in frames.mailboxes]
        with closing(Cameras(sensors, frames.mailboxes)):
            yield readers
