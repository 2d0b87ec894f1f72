"""Frames for a command: a running engine's, or from cameras that it opens itself."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from appliance.devices.mailbox import PassiveReader, SharedFrames
from appliance.devices.supervisor import Cameras
from appliance.ipc.frame_subscription import FrameSubscription
from appliance.model.frames import Frame
from appliance.site.schema import Sensor

_POLL_SECONDS = 0.01


def readers_of(subscription: FrameSubscription) -> list[PassiveReader]:
    return list(map(PassiveReader, subscription.memories, subscription.rig.shapes))


@contextmanager
def own_readers(sensors: Sequence[Sensor], socket: Path) -> Iterator[list[PassiveReader]]:
    with closing(SharedFrames([one.sensor_model.shape for one in sensors])) as frames:
        readers = [PassiveReader(one.readable_memory, one.shape) for one in frames.mailboxes]
        with closing(Cameras(sensors, frames.mailboxes, socket)):
            yield readers


def new_frames(readers: Iterable[tuple[int, PassiveReader]]) -> list[Frame]:
    """Waits a moment, and returns what has come for these sensors, the oldest first."""
    time.sleep(_POLL_SECONDS)
    frames = (Frame(sensor, *taken) for sensor, reader in readers for taken in reader.take())
    return sorted(frames, key=lambda frame: frame.t)
