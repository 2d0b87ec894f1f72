"""The service on a camera computer: it runs the cameras that the box asks for, and sends frames."""

import logging
import math
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

import zenoh

from appliance.devices.driver import CameraId, SensorHealth
from appliance.devices.mailbox import Mailbox
from appliance.devices.supervisor import Supervisor, attached_cameras
from appliance.model.sensors import MODELS
from appliance.nodes import messages, sessions
from appliance.nodes.enrolment import Ticket
from appliance.nodes.messages import Ask, FrameHeader, Greeting, Report
from appliance.site.schema import MAX_NODE_SENSORS
from appliance.system.systemd import SystemdService

# Bits a second for each camera. A camera whose frames would take more sends every second or third.
_THINNED_RATE, _WHOLE_RATE = 14e6, 120e6
_SILENCE_SECONDS = 1.5  # from the relay, after which the node connects afresh
_LINGER_SECONDS = 10.0  # for which a camera runs unasked, to bridge a restart on the box
_RETRY_SECONDS, _STEP_SECONDS = 0.3, 0.05
_LONGEST_DETAIL = 300

logger = logging.getLogger(__name__)


class Source(Protocol):
    """A running camera."""

    mailbox: Mailbox

    def health(self) -> SensorHealth: ...

    def close(self) -> None: ...


class _Driven(Supervisor):
    def __init__(self, camera: CameraId) -> None:
        super().__init__(camera.serial or camera.model, camera, Mailbox(MODELS[camera.model].shape))

    def close(self) -> None:
        super().close()
        self.mailbox.close()


@dataclass
class _Stream:
    source: Source
    wanted_at: float
    due: float = -math.inf


class Node:
    def __init__(self, ticket: Ticket, start: Callable[[CameraId], Source] = _Driven) -> None:
        self._ticket, self._start = ticket, start
        self._streams: dict[CameraId, _Stream] = {}
        self._ask = _nothing()
        self._heard_at = self._probed_at = -math.inf
        self._listed: tuple[float, list[CameraId]] = 0.0, []
        self._lister = threading.Thread()
        self._said, self._is_reached = "", False

    def run(self, systemd: SystemdService) -> None:
        while not systemd.is_stopped():
            systemd.completed()
            self._follow(self._ask)
            try:
                with sessions.open_node(self._ticket) as session:
                    self._serve(session, systemd)
            except zenoh.ZError:
                self._explain()
                time.sleep(_RETRY_SECONDS)
            self._ask = _nothing()
        for stream in self._streams.values():
            stream.source.close()

    def _serve(self, session: zenoh.Session, systemd: SystemdService) -> None:
        name = self._ticket.node
        reports = sessions.publisher(session, sessions.REPORT.format(name), is_urgent=True)
        frames = sessions.publisher(session, sessions.FRAME.format(name), is_urgent=False)
        self._heard_at, self._is_reached = time.monotonic(), False

        def answer(sample: zenoh.Sample) -> None:
            with suppress(ValueError, zenoh.ZError):
                reports.put(self._report(sample.payload.to_bytes()).model_dump_json())

        with session.declare_subscriber(sessions.ASK.format(name), answer):
            while time.monotonic() - self._heard_at < _SILENCE_SECONDS and not systemd.is_stopped():
                self._follow(ask := self._ask)
                self._send(ask, frames)
                systemd.completed()

    def _report(self, message: bytes) -> Report:
        now = self._heard_at = time.monotonic()
        box, own = Greeting.model_validate_json(message), (messages.PROTOCOL, messages.VERSION)
        self._say(f"connected to the box, which runs tagfloor {box.version}")
        report = Report(protocol=own[0], version=own[1], now=now)
        if box.protocol == messages.PROTOCOL:
            self._ask = Ask.model_validate_json(message)
            report.asked, (report.listing, report.attached) = self._ask.sent, self._listed
            for camera, stream in list(self._streams.items())[:MAX_NODE_SENSORS]:
                health = stream.source.health()
                health = replace(health, detail=health.detail[:_LONGEST_DETAIL])
                report.cameras.append((camera, health))
        return report

    def _follow(self, ask: Ask) -> None:
        now, wanted = time.monotonic(), [one for one, _ in ask.strides if one.model in MODELS]
        # A new one may be a lingering one under another name, so those go at once.
        linger = _LINGER_SECONDS if all(one in self._streams for one in wanted) else 0.0
        for camera, stream in list(self._streams.items()):
            if camera in wanted:
                stream.wanted_at = now
            elif now - stream.wanted_at >= linger:  # in a thread, as a sick camera closes slowly
                threading.Thread(target=self._streams.pop(camera).source.close).start()
        for camera in wanted:
            if camera not in self._streams:
                self._streams[camera] = _Stream(self._start(camera), now)
        if ask.listing not in (0, self._listed[0]) and not self._lister.is_alive():
            self._lister = threading.Thread(target=self._list, args=[ask.listing], daemon=True)
            self._lister.start()

    def _list(self, listing: float) -> None:
        self._listed = listing, attached_cameras()[:MAX_NODE_SENSORS]

    def _send(self, ask: Ask, frames: zenoh.Publisher) -> None:
        asked = {
            self._streams[camera].source.mailbox: (camera, stride)
            for camera, stride in ask.strides
            if camera in self._streams
        }
        for mailbox in select.select(asked, [], [], _STEP_SECONDS)[0]:
            camera, stride = asked[mailbox]
            stream = self._streams[camera]
            for t, depth in mailbox.take():
                if t < stream.due:
                    continue
                model, (*optics, period) = MODELS[camera.model], mailbox.about
                period, is_rounded = period or model.period, bool(model.baseline) and stride > 1
                samples = messages.pack_samples(depth, stride, is_rounded)
                rate = ask.share * (_WHOLE_RATE if stride == 1 else _THINNED_RATE)
                gap = period * math.ceil(8 * len(samples) / rate / period)
                stream.due = t + gap - period / 2
                number, held = messages.number_of(camera), time.monotonic() - t
                header = FrameHeader(number, t, stride, (*optics, gap), held, is_rounded)
                frames.put(header.packed() + samples)

    def _explain(self) -> None:
        """Zenoh fails alike for an absent box and a refused ticket. A plain connection tells."""
        box, was_reached, self._is_reached = self._ticket.box, self._is_reached, False
        if was_reached:  # and yet the next try failed
            self._say(
                "the box refuses this node's ticket. Enrol it again, and join with the new one"
            )
        elif time.monotonic() - self._probed_at > _LINGER_SECONDS:
            self._probed_at = time.monotonic()
            try:
                socket.create_connection((str(box.address), box.port), _RETRY_SECONDS).close()
                self._is_reached = True
            except OSError as error:
                self._say(f"the box cannot be reached at {box.address}, port {box.port}: {error}")

    def _say(self, state: str) -> None:
        if state != self._said:
            self._said = state
            logger.info("%s", state)


def _nothing() -> Ask:
    return Ask(protocol=messages.PROTOCOL, version=messages.VERSION)
