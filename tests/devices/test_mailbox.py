import itertools
import multiprocessing
import os
import signal
from contextlib import closing

import numpy as np
import pytest

from appliance.devices.mailbox import Mailbox, PassiveReader, Sender
from appliance.model.sensors import KINECT_V1
from appliance.system.workers import Child
from tests.support.doubles.processes import wait_for


def picture(value):
    return np.full(KINECT_V1.shape, value % 2**16, np.uint16)


def write_for_ever(address):
    sender = Sender(address)
    for number in itertools.count(1):
        sender.send(number, picture(number))


def fail_while_writing(address, signal_number, pipe):
    class Fatal:
        """Read by the sender once it holds a slot."""

        def __array__(self, *_, **__):
            pipe.send("writing")
            os.kill(os.getpid(), signal_number)

    sender = Sender(address)
    sender.send(1, picture(1))
    sender.send(2, Fatal())


def taken(reader):
    frames = []
    for t, depth in reader.take():
        assert (depth == t % 2**16).all()
        frames.append(t)
    return frames


@pytest.fixture
def mailbox():
    with closing(Mailbox(KINECT_V1.shape)) as mailbox:
        yield mailbox


def test_the_newest_frame_wins_and_is_taken_once(mailbox):
    sender = Sender(mailbox.address())
    assert taken(mailbox) == []
    for number in range(1, 1001):
        sender.send(number, picture(number))
    assert taken(mailbox) == [1000]
    assert taken(mailbox) == []
    assert (mailbox.received, mailbox.used) == (1000, 1)


def test_a_passive_reader_gets_every_frame_that_is_still_there_and_takes_none_away(mailbox):
    sender = Sender(mailbox.address())
    sender.send(1, picture(1))
    reader = PassiveReader(mailbox.readable_memory, mailbox.shape)
    assert taken(reader) == []
    for number in range(2, 7):
        sender.send(number, picture(number))
    assert taken(reader) == [4, 5, 6]
    assert taken(mailbox) == [6]
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.write(mailbox.readable_memory, b"!")


@pytest.mark.parametrize("is_tap", [False, True])
def test_frames_are_never_torn_by_a_writer_at_full_speed(mailbox, is_tap):
    reader = PassiveReader(mailbox.readable_memory, mailbox.shape) if is_tap else mailbox
    times = []

    def read_a_while():
        for _ in range(500):
            times.extend(taken(reader))
        return len(times) > 200

    with closing(Child(write_for_ever, mailbox.address())):
        wait_for(read_a_while)
    assert times == sorted(set(times))


def test_a_slow_reader_keeps_its_frame_and_does_not_hold_up_the_writer(mailbox):
    with closing(Child(write_for_ever, mailbox.address())):
        t, depth, _held = wait_for(lambda: _hold(mailbox))
        wait_for(lambda: mailbox.received > t + 100)
        assert (depth == t % 2**16).all()


def _hold(mailbox):
    frames = mailbox.take()
    return next(((t, depth, frames) for t, depth in frames), None)


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_writer_that_fails_in_mid_frame_spoils_nothing(mailbox, signal_number):
    ours, theirs = multiprocessing.Pipe()
    with closing(Child(fail_while_writing, mailbox.address(), signal_number, theirs)):
        assert ours.poll(30)
        assert taken(mailbox) == [1]
        assert taken(mailbox) == []
    with closing(Child(write_for_ever, mailbox.address())):
        wait_for(lambda: taken(mailbox))


def test_writers_that_never_start_use_nothing_up(mailbox):
    addresses = [mailbox.address() for _ in range(2000)]
    Sender(addresses[-1]).send(7, picture(7))
    assert taken(mailbox) == [7]
