"""Reading the engine's frames beside it, since a camera serves one process at a time."""

import os
import select
import socket
from dataclasses import dataclass
from pathlib import Path

from appliance.ipc.messages import FRAMES, FrameLayout, decode
from appliance.ipc.packets import LARGEST_PACKET, new_socket
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.model.headings import HeadingSample
from appliance.site.schema import MAX_SENSORS

_ANSWER_SECONDS = 5.0


@dataclass(frozen=True)
class FrameSubscription:
    """Read-only access to a running engine's frames and headings."""

    rig: FrameLayout
    memories: list[int]  # read-only
    connection: socket.socket
    subscriber: Subscriber

    def headings(self, t: float) -> list[HeadingSample]:
        return [sample for _, samples in self.subscriber.messages() for sample in samples]

    def is_over(self) -> bool:
        """Whether the engine has gone: it sends nothing more, so all there is to read is that."""
        return bool(select.select([self.connection], [], [], 0)[0])

    def close(self) -> None:
        self.connection.close()
        self.subscriber.close()
        for memory in self.memories:
            os.close(memory)


def subscribe_to_frames(path: Path) -> FrameSubscription | None:
    """None if no engine is running. A closed playground opens until the subscription ends."""
    connection = new_socket()
    connection.settimeout(_ANSWER_SECONDS)
    try:
        connection.connect(str(path))
        connection.send(FRAMES)
        answer, memories, _, _ = socket.recv_fds(connection, LARGEST_PACKET, MAX_SENSORS)
        _, rig = decode(answer)
        return FrameSubscription(rig, memories, connection, Subscriber(path, ["headings"]))
    except (OSError, ValueError) as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        cause = error if isinstance(error, OSError) else "it gave no frames"
        raise UserError(
            f"the engine on {path} cannot be used: {cause}. `tagfloor status` says why."
        ) from None
