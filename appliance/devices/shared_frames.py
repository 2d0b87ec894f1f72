"""The engine's source of frames when sensors run in real time, in other processes."""

import select
import time
from collections.abc import Iterator, Sequence

from appliance.devices.mailbox import Mailbox
from appliance.model.frames import Frame, Shape


class SharedFrames:
    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.mailboxes = [Mailbox(shape) for shape in shapes]

    def frames_until(self, deadline: float) -> Iterator[Frame]:
        while True:
            wait = deadline - time.monotonic()
            ready, _, _ = select.select(self.mailboxes, [], [], max(wait, 0.0))
            for mailbox in sorted(ready, key=lambda box: box.newest_time):
                for t, depth in mailbox.take():
                    yield Frame(self.mailboxes.index(mailbox), t, depth)
            if wait <= 0 or not ready:
                return

    def close(self) -> None:
        for mailbox in self.mailboxes:
            mailbox.close()
