"""One sensor's frames, from another process through shared memory: never torn, newest wins.

There are three slots, so the writer always finds one that is neither being read nor the newest.
A slot is held by a kernel lock, which orders memory on any processor and dies with its process.

A frame from a node is thinned to what the engine reads: every stride-th row and column.
"""

import fcntl
import mmap
import os
import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

import numpy as np

from appliance.model.frames import Frame, Intrinsics, Shape
from native.arrays import Depth

_SLOTS = 3


def _slot_type(shape: Shape) -> np.dtype[np.void]:
    # Frames are numbered from 1. A slot's number is 0 while it is being written.
    fields = [("number", np.uint64), ("t", np.float64), ("depth", np.uint16, shape)]
    extras = [("stride", np.uint8), ("wanted_stride", np.uint8), ("about", np.float64, 5)]
    return np.dtype([*fields, *extras], align=True)


class _Slots:
    def __init__(self, memory: int, shape: Shape, access: int = mmap.ACCESS_WRITE) -> None:
        self._memory = memory
        slots = np.frombuffer(mmap.mmap(memory, 0, access=access), _slot_type(shape))
        self.numbers, self.times = slots["number"], slots["t"]
        self.strides, self.wanted_stride = slots["stride"], slots["wanted_stride"][:1]
        self.about = slots["about"][0]  # two focal lengths, the centre and the period, or zeros
        self.depths: list[Depth] = list(slots["depth"])

    @contextmanager
    def hold(self, slot: int) -> Iterator[bool]:
        """Yields whether the slot was free. Never waits."""
        try:
            fcntl.lockf(self._memory, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
        except (BlockingIOError, PermissionError):
            yield False
            return
        try:
            yield True
        finally:
            fcntl.lockf(self._memory, fcntl.LOCK_UN, 1, slot)


class Mailbox:
    """One sensor's shared memory, at the engine's end. It has one writer at a time."""

    def __init__(self, shape: Shape) -> None:
        memory = os.memfd_create("tagfloor-frames", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        os.ftruncate(memory, _SLOTS * _slot_type(shape).itemsize)
        fcntl.fcntl(memory, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)  # which would crash its reader
        rx, tx = socket.socketpair(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        # A Connection is the form in which a descriptor passes to a child.
        self.__setstate__((rx, (tx, Connection(memory), shape)))

    def __getstate__(self) -> tuple[socket.socket, "Address"]:
        """A child process can be the reader too."""
        return self._notify_rx, self.address()

    def __setstate__(self, ends: tuple[socket.socket, "Address"]) -> None:
        self._notify_rx, (self._notify_tx, self._memory, self.shape) = ends
        self._notify_rx.setblocking(False)
        self._slots = _Slots(self._memory.fileno(), self.shape)
        path = f"/proc/self/fd/{self._memory.fileno()}"
        self.readable_memory = os.open(path, os.O_RDONLY)  # for passive readers
        self._stride, self._taken, self.used = 1, 0, 0

    def thin(self, stride: int, wants_whole: bool) -> None:
        """Its reader needs only these samples, though a passive reader may want the rest."""
        self._stride, self._slots.wanted_stride[0] = stride, 1 if wants_whole else stride

    @property
    def about(self) -> list[float]:
        """What its writer last gave to `describe`."""
        about: list[float] = self._slots.about.tolist()
        return about

    def address(self) -> "Address":
        """What a writer's process needs to reach this mailbox."""
        return self._notify_tx, self._memory, self.shape

    def fileno(self) -> int:
        """Readable when a frame may be waiting."""
        return self._notify_rx.fileno()

    @property
    def received(self) -> int:
        return int(self._slots.numbers.max())

    @property
    def newest_time(self) -> float:
        return float(self._slots.times[self._slots.numbers.argmax()])

    def take(self) -> Iterator[tuple[float, Depth]]:
        """The newest frame, if it is new. It is read in place, and held until the loop moves on."""
        with suppress(BlockingIOError):
            while True:
                self._notify_rx.recv(1)
        slot = int(self._slots.numbers.argmax())
        with self._slots.hold(slot) as is_held:
            if is_held and (number := int(self._slots.numbers[slot])) > self._taken:
                self._taken = number
                if self._stride % (int(self._slots.strides[slot]) or 1) == 0:
                    self.used += 1
                    yield float(self._slots.times[slot]), self._slots.depths[slot]

    def close(self) -> None:
        self._notify_rx.close()
        self._notify_tx.close()
        self._memory.close()
        os.close(self.readable_memory)


Address = tuple[socket.socket, Connection, Shape]


class Sender:
    """A mailbox's writer."""

    def __init__(self, address: Address) -> None:
        self._notify_tx, self._memory, shape = address
        self._notify_tx.setblocking(False)
        self._slots = _Slots(self._memory.fileno(), shape)

    def describe(self, focal: Sequence[float], centre: Sequence[float], period: float) -> None:
        """Stores the camera's intrinsics and frame period. Call it before the first frame."""
        self._slots.about[:] = *focal, *centre, period

    @property
    def wanted_stride(self) -> int:
        return int(self._slots.wanted_stride[0]) or 1

    def send(self, t: float, samples: Depth, stride: int = 1) -> None:
        slots = self._slots
        number = slots.numbers.max() + 1
        for slot in slots.numbers.argsort()[:-1].tolist():
            with slots.hold(slot) as is_held:
                if is_held:
                    slots.numbers[slot] = 0
                    slots.times[slot], slots.strides[slot] = t, stride
                    slots.depths[slot][::stride, ::stride] = samples
                    slots.numbers[slot] = number
                    break
        # The engine may have yet to read earlier notifications, or may just have gone.
        with suppress(OSError):
            self._notify_tx.send(b"!")


class PassiveReader:
    """Reads a mailbox beside the engine. It holds no slot, so its stalls cost no frame."""

    def __init__(self, memory: int, shape: Shape) -> None:
        self.shape, self._slots = shape, _Slots(memory, shape, mmap.ACCESS_READ)
        self._taken = int(self._slots.numbers.max())
        self.missed = 0  # frames that came and went between two looks

    @property
    def intrinsics(self) -> Intrinsics:
        """The camera's own, once it has sent a frame."""
        across, down, *centre = self._slots.about[:4].round(2).tolist()
        focal = across if across == down else (across, down)
        return Intrinsics(focal, tuple(centre)) if across else Intrinsics()

    @property
    def period(self) -> float:
        """The seconds between the camera's frames, or 0 if it has not said."""
        return float(self._slots.about[4])

    def take(self) -> Iterator[tuple[float, Depth]]:
        """Copies of the new whole frames that are still there, oldest first."""
        slots = self._slots
        for number, slot in sorted(zip(slots.numbers.tolist(), range(_SLOTS), strict=True)):
            if number > self._taken and slots.strides[slot] > 1:
                self._taken = number
            elif number > self._taken:
                t, depth = float(slots.times[slot]), slots.depths[slot].copy()
                if slots.numbers[slot] == number:  # or else the writer came by meanwhile
                    self.missed += number - self._taken - 1
                    self._taken = number
                    yield t, depth


class SharedFrames:
    """A mailbox for each sensor, read as one source of frames."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.mailboxes = [Mailbox(shape) for shape in shapes]

    def thin(self, strides: Sequence[int], wants_whole: bool = False) -> None:
        for mailbox, stride in zip(self.mailboxes, strides, strict=True):
            mailbox.thin(stride, wants_whole)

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
