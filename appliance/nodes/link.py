"""One node as the relay sees it: its clock, its cameras, and what its link bears.

Ten times a second the relay asks each node for its cameras, at a stride and at a share of the usual
bit rate. That share falls while frames queue, and otherwise grows. The node answers at once with
its cameras' health and its monotonic clock, so each pair of messages bounds the clocks' offset.
"""

import math
import statistics
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import zstandard

from appliance.devices.driver import CameraId, LinkHealth, SensorCause, SensorHealth
from appliance.devices.mailbox import Sender
from appliance.devices.remote import NodeState
from appliance.model.sensors import MODELS
from appliance.nodes import messages
from appliance.nodes.messages import Ask, Greeting, Report

STALE_SECONDS = 0.1

_DRIFT = 600e-6  # several times two clocks' drift, so that an old bound gives way in time
_SILENCE_SECONDS, _START_SECONDS = 1.5, 2.5
# With fewer frames a second a link is slow. A silent node is named before its rate falls so far.
_WINDOW_SECONDS, _LEAST_RATE = 2.5, 10
_QUEUED_SECONDS = 0.08  # on a lossy link one frame alone can take half as long
_CUT, _GROWTH, _LEAST_SHARE = 0.85, 1.04, 0.1  # of the bit rate, at each ask


class ClockMap:
    """A node's clock less the box's. Each message took some time, which bounds it from one side."""

    def __init__(self) -> None:
        self._low, self._high, self._at = -math.inf, math.inf, 0.0

    def compare(self, asked: float, theirs: float, answered: float) -> None:
        slack, self._at = _DRIFT * (answered - self._at), answered
        low, high = theirs - answered, theirs - asked
        self._low, self._high = max(self._low - slack, low), min(self._high + slack, high)
        if self._low > self._high:  # its clock has jumped, as at a reboot
            self._low, self._high = low, high

    @property
    def offset(self) -> float:
        return (self._low + self._high) / 2

    @property
    def doubt(self) -> float:
        """The offset is no farther off than this."""
        return (self._high - self._low) / 2


class _Arrival(NamedTuple):
    at: float
    delay: float
    size: int


@dataclass
class _Stream:
    arrivals: deque[_Arrival] = field(default_factory=lambda: deque(maxlen=256))
    newest: float = -math.inf
    streaming_since: float = math.inf  # as the node says
    stale: int = 0


class NodeLink:
    """It reads no clock, and takes whatever a node sends without raising."""

    def __init__(self, name: str, now: float) -> None:
        self.name, self.clock, self._made_at = name, ClockMap(), now
        self._targets: dict[int, tuple[CameraId, Sequence[Sender]]] = {}
        self._streams: dict[int, _Stream] = defaultdict(_Stream)
        self._greeting: Greeting | None = None
        self._report: Report | None = None
        self._heard_at = -math.inf
        self._delays: list[float] = []  # on the link, since the last ask
        self._share, self._refused = 1.0, 0
        self._unpacker = zstandard.ZstdDecompressor()

    def ask(self, senders: Mapping[CameraId, Sequence[Sender]], listing: float, now: float) -> Ask:
        """Frames go to these mailboxes from now on."""
        self._targets = {messages.number_of(one): (one, senders[one]) for one in senders}
        if now - self._heard_at > _SILENCE_SECONDS:
            self._share = 1.0
        elif self._delays:
            change = _CUT if min(self._delays) > _QUEUED_SECONDS else _GROWTH
            self._share = min(max(self._share * change, _LEAST_SHARE), 1.0)
        self._delays.clear()
        return Ask(
            protocol=messages.PROTOCOL,
            version=messages.VERSION,
            sent=now,
            strides=[(one, math.gcd(*(s.wanted_stride for s in senders[one]))) for one in senders],
            share=self._share,
            listing=listing,
        )

    def take_report(self, message: bytes, now: float) -> None:
        try:
            if len(message) > messages.LARGEST_REPORT:
                raise ValueError("a report of that size")
            greeting, report = Greeting.model_validate_json(message), None
            if greeting.protocol == messages.PROTOCOL:
                report = Report.model_validate_json(message)
                if not (0 < report.asked <= now and abs(report.now) < 1e12):
                    raise ValueError("an answer to no ask")
                self.clock.compare(report.asked, report.now, now)
        except ValueError:
            self._refused += 1
            return
        was_silent = now - self._heard_at > _SILENCE_SECONDS
        self._greeting, self._report, self._heard_at = greeting, report, now
        for number, (camera, _) in self._targets.items():
            stream = self._streams[number]
            if was_silent or self._own_health(camera, now).state != "streaming":
                stream.streaming_since = math.inf
            else:
                stream.streaming_since = min(stream.streaming_since, now)

    def take_frame(self, message: bytes, now: float) -> None:
        try:
            header = messages.read_header(message)
            if header.camera not in self._targets or not self._report:
                if header.camera in self._streams:  # it was on its way when its reader left
                    return
                raise ValueError("a frame that was not asked for")
            (camera, senders), stream = self._targets[header.camera], self._streams[header.camera]
            t = header.t - self.clock.offset
            self._delays.append(now - t - header.held)
            is_early = t - now > self.clock.doubt + STALE_SECONDS
            if now - t > STALE_SECONDS or t <= stream.newest or is_early:
                stream.stale += 1
                return
            shape = MODELS[camera.model].shape
            samples = messages.read_samples(message, shape, header, self._unpacker)
        except ValueError:
            self._refused += 1
            return
        stream.newest = t = min(t, now)
        stream.arrivals.append(_Arrival(now, now - t, len(message)))
        for sender in senders:
            sender.describe(header.about[:2], header.about[2:4], header.about[4])
            sender.send(t, samples, header.stride)

    def state(self, listing: float, refused_at: float, now: float) -> NodeState:
        """`refused_at` is when TLS last refused someone, of whom it says no more."""
        if now - self._heard_at > _SILENCE_SECONDS or not self._greeting:
            # One that was heard has a good ticket.
            if not self._greeting and now - refused_at < _START_SECONDS:
                return NodeState("node_refused", f"node {self.name} is silent, and one is refused")
            if not self._greeting and now - self._made_at < _START_SECONDS:
                return NodeState()
            return NodeState("node_down", f"node {self.name}")
        version, report = self._greeting.version, self._report
        state = NodeState(version=version, attached=None if report else [])
        if report and listing and report.listing == listing:
            known = (one for one in report.attached if one.model in MODELS)
            attached = [one._replace(serial=one.serial and _plain(one.serial)) for one in known]
            state = replace(state, attached=attached)
        if not report or version != messages.VERSION:
            detail = f"node {self.name} runs {version}, and the box {messages.VERSION}"
            return replace(state, cause="node_version", detail=detail)
        return state

    def health(self, camera: CameraId, node: NodeState, now: float) -> SensorHealth:
        stream = self._streams[messages.number_of(camera)]
        recent = [one for one in stream.arrivals if now - one.at < _WINDOW_SECONDS]
        link = LinkHealth(
            node=self.name,
            rate=len(recent) / _WINDOW_SECONDS,
            megabits=round(8e-6 * sum(one.size for one in recent) / _WINDOW_SECONDS, 1),
            delay_ms=round(1000 * statistics.median(a.delay for a in recent), 1)
            if recent
            else None,
            clock_offset=round(self.clock.offset, 5) if self._report else None,
            clock_ms=round(1000 * self.clock.doubt, 1) if self._report else None,
            stale=stream.stale,
            refused=self._refused,
        )
        health = replace(self._own_health(camera, now), link=link)
        cause: SensorCause | None = node.cause
        if cause and not (node.version and self._report):
            return replace(health, state="dead", cause=cause, detail=node.detail)
        if health.state == "streaming":
            detail, is_flowing = node.detail, now - stream.newest < _SILENCE_SECONDS
            if now - stream.streaming_since > _WINDOW_SECONDS and link.rate < _LEAST_RATE:
                cause, detail = "node_slow", f"node {self.name}"
            health = replace(health, cause=cause, detail=detail)
            if not is_flowing:
                return replace(health, state="dead" if cause else "starting")
        return health

    def _own_health(self, camera: CameraId, now: float) -> SensorHealth:
        health = dict(self._report.cameras).get(camera) if self._report else None
        if not health:
            return SensorHealth("starting", now)
        detail = f"{_plain(health.detail)}, at node {self.name}".lstrip(", ")
        return replace(health, detail=detail if health.cause else "")


def _plain(text: str) -> str:
    """A node's words reach terminals and the journal."""
    return "".join(filter(str.isprintable, text[:300]))
