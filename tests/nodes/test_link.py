"""The relay's view of a node, on made-up clocks and messages."""

from contextlib import closing

import numpy as np
import pytest
import zstandard

from appliance.devices.driver import CameraId, SensorHealth
from appliance.devices.mailbox import PassiveReader
from appliance.nodes.link import ClockMap
from appliance.nodes.messages import (
    LARGEST_FRAME,
    PROTOCOL,
    FrameHeader,
    number_of,
    pack_samples,
)
from tests.support.doubles.wire import AHEAD, CAMERA, DEPTH, SAMPLES, SHAPE, Wire, frame
from tests.support.scenes import tag_stage


@pytest.fixture
def wire():
    with closing(Wire()) as wire:
        yield wire


@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_a_drifting_clock_is_mapped_through_jitter_and_a_reboot(drift):
    rng, clock = np.random.default_rng(100), ClockMap()
    for offset, start in ((5 * 3600, 1000), (-1500, 1600)):
        for asked in np.arange(start, start + 600, 0.1):
            down, up = rng.uniform(0, 0.01, 2) + 0.2 * (rng.random(2) < 0.01)
            clock.compare(asked, offset + (1 + drift) * (asked + down), asked + down + up)
            error = abs(clock.offset - offset - drift * asked)
            assert error <= clock.doubt + 1e-4
            assert error < 0.002 or asked < start + 2


def test_frames_come_without_loss_on_the_boxs_clock_and_late_ones_are_dropped(wire):
    wire.link.take_frame(frame(100.5), 100.503)
    ((t, depth),) = wire.mailbox.take()
    assert t == pytest.approx(100.5)
    assert (depth[::4, ::4] == DEPTH[::4, ::4]).all()
    for t, now in ((100.6, 100.75), (100.49, 100.51), (130, 100.8)):  # late, out of order, early
        wire.link.take_frame(frame(t), now)
    assert (wire.mailbox.received, wire.health(101).link.stale) == (1, 3)


def test_rounded_frames_are_within_half_a_step_and_keep_their_holes(wire):
    depth = np.where(DEPTH % 9, DEPTH % 12_000, 0)
    header = FrameHeader(number_of(CAMERA), 100.5 + AHEAD, 4, (0, 0, 0, 0, 0.1), is_rounded=True)
    wire.link.take_frame(header.packed() + pack_samples(depth, 4, is_rounded=True), 100.5)
    ((_, arrived),) = wire.mailbox.take()
    np.testing.assert_allclose(arrived[::4, ::4], depth[::4, ::4], rtol=0.0021, atol=0.6)


def test_thinned_frames_reach_neither_a_recorder_nor_a_detector_that_reads_more(wire):
    reader = PassiveReader(wire.mailbox.readable_memory, SHAPE)
    wire.mailbox.thin(3, wants_whole=True)
    assert wire.exchange(100.1).strides == [(CAMERA, 1)]
    wire.link.take_frame(frame(100.2), 100.2)
    assert (list(wire.mailbox.take()), list(reader.take())) == ([], [])
    wire.link.take_frame(frame(100.3, pack_samples(DEPTH, 1), stride=1), 100.3)
    for ((_, depth),) in (wire.mailbox.take(), reader.take()):
        assert (depth == DEPTH).all()


def test_the_tracker_reads_only_the_samples_that_a_node_sends():
    stage = tag_stage(6, 100, 1.0)
    whole, thinned = stage.tracker(), tag_stage(6, 100, 1.0).tracker()
    for frames, _ in stage.rounds():
        for one in frames:
            stride, depth = thinned.strides[one.sensor], DEPTH % 6000
            depth[::stride, ::stride] = one.depth[::stride, ::stride]
            whole.update(one)
            thinned.update(one._replace(depth=depth))
    assert min(thinned.strides) > 1
    assert len(whole.tracks(1.0)) > 2
    assert thinned.tracks(1.0) == whole.tracks(1.0)


@pytest.mark.parametrize(
    "message",
    [
        b"",
        frame(100.5, SAMPLES[:-9]),
        frame(100.5, SAMPLES + bytes(LARGEST_FRAME)),
        frame(100.5, zstandard.compress(bytes(10**8))),
        frame(100.5, stride=0),
        frame(100.5, stride=3),
        frame(float("nan")),
        frame(100.5, about=(575, float("inf"), 314, 235, 1 / 30)),
        frame(100.5, camera=CameraId("kinect-v1", "another node's")),
    ],
    ids=range(9),
)
def test_a_malformed_or_oversized_frame_is_refused_and_counted(wire, message):
    wire.link.take_frame(message, 100.5)
    assert (wire.mailbox.received, wire.health(100.5).link.refused) == (0, 1)


def test_a_slow_link_is_named_and_eased_and_a_silent_one_is_not_called_slow(wire):
    assert wire.play(100, 3, 0.002).share == 1
    assert wire.health(103).cause is None
    assert wire.play(103, 3, 0.3).share < 0.2
    assert (wire.health(106).state, wire.health(106).cause) == ("dead", "node_slow")
    assert wire.play(106, 12, 0.002).share == 1
    causes = [wire.health(118 + tenth / 10).cause for tenth in range(30)]
    assert list(dict.fromkeys(causes)) == [None, "node_down"]


def test_a_busy_node_is_not_taken_for_a_narrow_link(wire):
    header = FrameHeader(number_of(CAMERA), 100.5 + AHEAD, 4, (0, 0, 0, 0, 1 / 30), held=0.07)
    wire.link.take_frame(header.packed() + SAMPLES, 100.572)
    assert (wire.mailbox.received, wire.exchange(100.6).share) == (1, 1)


def test_another_version_is_named_and_plays_on_if_it_speaks_the_same(wire):
    wire.exchange(100.4, version="9.1")
    wire.link.take_frame(frame(100.5), 100.5)
    assert (wire.health(100.5).state, wire.health(100.5).cause) == ("streaming", "node_version")
    wire.exchange(100.6, version="9.2", protocol=PROTOCOL + 1)
    wire.link.take_frame(frame(100.7), 100.7)
    health = wire.health(100.7)
    assert (health.state, health.cause, wire.mailbox.received) == ("dead", "node_version", 1)
    assert "north runs 9.2" in health.detail


def test_a_nodes_words_stay_text(wire):
    wire.exchange(100.1, SensorHealth("dead", 0, "absent", "found\x1b[2J\n none"))
    assert wire.health(100.1).detail == "found[2J none, at node north"
