"""The relay's link to one node, on made-up clocks and messages."""

import numpy as np

from appliance.devices.driver import CameraId, SensorHealth
from appliance.devices.mailbox import Mailbox, Sender
from appliance.nodes.link import NodeLink
from appliance.nodes.messages import (
    PROTOCOL,
    VERSION,
    FrameHeader,
    Report,
    number_of,
    pack_samples,
)

CAMERA, SHAPE = CameraId("kinect-v1", "A1"), (480, 640)
AHEAD = 7200.0  # the node's clock
DEPTH = np.random.default_rng(0).integers(0, 2**16, SHAPE, np.uint16)
SAMPLES = pack_samples(DEPTH, 4)


def frame(t, samples=SAMPLES, camera=CAMERA, stride=4, about=(575, 575, 314, 235, 1 / 30)):
    return FrameHeader(number_of(camera), t + AHEAD, stride, about).packed() + samples


class Wire:
    def __init__(self):
        self.link, self.mailbox = NodeLink("north", 100.0), Mailbox(SHAPE)
        self.mailbox.thin(4, False)
        self._senders = {CAMERA: [Sender(self.mailbox.address())]}
        self.exchange(100.0)

    def exchange(self, now, health=SensorHealth("streaming", 0), **greeting):  # noqa: B008
        ask = self.link.ask(self._senders, 0.0, now)
        greeting = {"protocol": PROTOCOL, "version": VERSION, **greeting}
        report = Report(**greeting, asked=now, now=now + AHEAD, cameras=[(CAMERA, health)])
        self.link.take_report(report.model_dump_json().encode(), now)
        return ask

    def play(self, start, seconds, delay):
        for step in range(round(30 * seconds)):
            now = start + step / 30
            self.link.take_frame(frame(now - delay), now)
            if step % 3 == 0:
                ask = self.exchange(now)
        return ask

    def health(self, now):
        return self.link.health(CAMERA, self.link.state(0.0, -1.0, now), now)

    def close(self):
        self.mailbox.close()
