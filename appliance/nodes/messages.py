"""What passes between the relay and a node. Reading any of it raises ValueError at nonsense."""

import math
import struct
import zlib
from importlib.metadata import version
from typing import Annotated, NamedTuple

import numpy as np
import zstandard
from pydantic import BaseModel, ConfigDict, Field

from appliance.devices.driver import CameraId, SensorHealth
from appliance.model.frames import Shape
from appliance.site.schema import MAX_NODE_SENSORS
from native.arrays import Depth

PROTOCOL = 1  # raise it when any message changes, but keep `Greeting` as it is
VERSION = version("tagfloor")
LARGEST_REPORT, LARGEST_FRAME = 8_000, 1_000_000  # bytes

_HEADER = struct.Struct("<IdB5df?")
_WIDEST_STRIDE, _LONGEST_FOCAL, _FARTHEST_CENTRE = 64, 20_000, 4096

# Rounded samples go as logarithms. A step is 2 cm at 5 m, which a stereo camera's noise hides.
_STEP = 0.004
_MILLIMETRES = np.arange(2**16)
_CODES = np.rint(np.log1p(_MILLIMETRES) / _STEP).astype(np.uint16)
_ROUNDED = np.rint(np.expm1(_STEP * _MILLIMETRES.clip(0, _CODES[-1] - 1))).astype(np.uint16)
_NO_CHANGE = 128  # so that a small change either way leaves the high byte at 0

_Few = Field(max_length=MAX_NODE_SENSORS)


class Greeting(BaseModel):
    """The part of every message in JSON that all versions can read."""

    model_config = ConfigDict(allow_inf_nan=False)

    protocol: int
    version: str = Field(pattern=r"^[\w.+!-]{1,40}$")


class Ask(Greeting):
    """The relay's whole wish. It is repeated, so a node needs no memory."""

    sent: float = 0.0  # on the box's clock
    strides: Annotated[list[tuple[CameraId, Annotated[int, Field(ge=1)]]], _Few] = []
    share: float = Field(default=1.0, gt=0)  # of the usual bit rate, that the link bears
    listing: float = 0.0  # a new value asks for a new list of what is attached


class Report(Greeting):
    """A node's answer to each ask, sent at once, so that the pair also compares their clocks."""

    asked: float = 0.0  # the ask's `sent`
    now: float = 0.0  # on the node's clock
    cameras: Annotated[list[tuple[CameraId, SensorHealth]], _Few] = []
    listing: float = 0.0  # that `attached` answers
    attached: Annotated[list[CameraId], _Few] = []


class FrameHeader(NamedTuple):
    camera: int  # its `number_of`
    t: float  # on the node's clock
    stride: int
    about: tuple[float, ...]  # as a mailbox has it
    held: float = 0.0  # seconds from `t` until the node sent it
    is_rounded: bool = False

    def packed(self) -> bytes:
        return _HEADER.pack(
            self.camera, self.t, self.stride, *self.about, self.held, self.is_rounded
        )


def number_of(camera: CameraId) -> int:
    return zlib.crc32(repr(tuple(camera)).encode())


def pack_samples(depth: Depth, stride: int, is_rounded: bool = False) -> bytes:
    """Each row as its change from the one above, with the noisy low bytes apart from the high."""
    samples = _CODES.take(depth[::stride, ::stride]) if is_rounded else depth[::stride, ::stride]
    changes = samples + np.uint16(_NO_CHANGE)
    changes[1:] -= samples[:-1]
    return zstandard.compress(np.stack([changes, changes >> 8]).astype(np.uint8).tobytes(), 1)


def read_header(message: bytes) -> FrameHeader:
    if not _HEADER.size < len(message) <= LARGEST_FRAME:
        raise ValueError("a frame of that size")
    camera, t, stride, across, down, left, top, period, held, is_rounded = _HEADER.unpack_from(
        message
    )
    if not (
        math.isfinite(t + held)
        and 1 <= stride <= _WIDEST_STRIDE
        and (across == down == 0 or all(20 <= one <= _LONGEST_FOCAL for one in (across, down)))
        and abs(left) + abs(top) <= _FARTHEST_CENTRE
        and 0.001 <= period <= 60
    ):
        raise ValueError("a frame with such a header")
    return FrameHeader(camera, t, stride, (across, down, left, top, period), held, is_rounded)


def read_samples(
    message: bytes, shape: Shape, header: FrameHeader, unpacker: zstandard.ZstdDecompressor
) -> Depth:
    rows, columns = (-(-side // header.stride) for side in shape)
    packed = memoryview(message)[_HEADER.size :]
    try:
        if zstandard.frame_content_size(packed) != 2 * rows * columns:  # before any is unpacked
            raise ValueError("a frame of another shape")
        low, high = np.frombuffer(unpacker.decompress(packed), np.uint8).reshape(2, rows, columns)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None
    samples: Depth = high.astype(np.uint16)
    samples <<= 8
    samples |= low
    samples -= _NO_CHANGE
    np.cumsum(samples, axis=0, out=samples)
    return _ROUNDED.take(samples) if header.is_rounded else samples
