"""A simulated hall in real time, behind the libusb double and in front of a real X screen."""

import threading
import time
from contextlib import closing, contextmanager

import numba
import numpy as np

from appliance.ipc.subscriber import Subscriber
from appliance.model.scene import Guide, Mark
from tests.support.doubles.dumps import codes_of

_PICTURE_BYTES, _RING, _AHEAD = 422_400, 32, 8
_MICROFRAME, _MICROFRAMES_A_FRAME, _PACKETS, _STAGGER = 125e-6, 267, 242, 61  # as in libusb.c


@numba.njit(nogil=True)
def _pack(depth, codes, packed):
    bits = held = at = 0
    for millimetres in depth.ravel():
        bits, held = (bits << 11 | codes[millimetres]) & 0xFFFFFF, held + 11
        while held >= 8:
            held -= 8
            packed[at], at = bits >> held & 0xFF, at + 1


def mark_on(screen):
    """Where the cross of the yellow mark is, from the screen's own pixels."""
    blue, green, red = np.moveaxis(screen.picture(), -1, 0)
    is_yellow = (red > 200) & (green > 170) & (blue < 110)
    if is_yellow.sum() < 300:
        return None
    across, down = (
        (np.flatnonzero(counts > 0.8 * counts.max()).mean() + 0.5) / len(counts)
        for counts in (is_yellow.sum(axis=0), is_yellow.sum(axis=1))
    )
    return Mark(0, round(2 * across - 1, 2), round(1 - 2 * down, 2))


@contextmanager
def live(hall, bus, screen, socket):
    """The installer hears the engine's words, and finds the marks by looking at the floor."""
    cameras = [int(serial[-2]) for serial in hall.serials]
    for camera in set(range(4)) - set(cameras):
        bus.set(camera, "unplugged")
    rings = [
        np.memmap(bus.folder / f"pictures-{camera}", np.uint8, "w+", shape=(_RING, _PICTURE_BYTES))
        for camera in cameras
    ]
    codes, done = codes_of(np.arange(2**16)), threading.Event()
    _pack(np.zeros((1, 8), np.uint16), codes, np.zeros(11, np.uint8))

    def film():
        frame = 0
        while not done.wait(0.005):
            now = int(time.monotonic() / _MICROFRAME / _MICROFRAMES_A_FRAME)
            for frame in range(max(frame + 1, now + 1), now + _AHEAD):  # noqa: B020
                for camera in sorted(cameras, reverse=True):
                    number = cameras.index(camera)
                    t = (frame * _MICROFRAMES_A_FRAME + _PACKETS - camera * _STAGGER) * _MICROFRAME
                    depth = hall.units[number].capture(hall.capsules(t))
                    _pack(depth, codes, np.asarray(rings[number][frame % _RING]))

    def read():
        with closing(Subscriber(socket, ["guide"])) as engine:
            while not done.wait(0.25):
                if guide := engine.newest().get("guide"):
                    mark = mark_on(screen) if guide.mark else None
                    if mark or not guide.mark:
                        hall.show(Guide(guide.headline, guide.advice, mark=mark))

    threads = [threading.Thread(target=job) for job in (film, read)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
