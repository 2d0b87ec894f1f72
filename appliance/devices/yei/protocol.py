"""The bytes of requests and replies, from sections 4.1 to 4.5 of the makers' wireless manual."""

import struct
from enum import IntEnum
from typing import NamedTuple

from appliance.model.headings import MOST_SENSORS

DONGLE = 0xFE  # the address of the device on the cable
HEADER_FIELDS = 0x5F  # status, time, echo, checksum, address and length

Quaternion = tuple[float, float, float, float]
"""x, y, z and w."""


class Opcode(IntEnum):
    ORIENTATION = 0x06  # untared, so that it knows which way is up
    TURN_RATE = 0x26
    SET_SLOTS = 0x50
    SET_TIMING = 0x52
    POLL = 0x54
    START = 0x55
    STOP = 0x56
    SET_AXES = 0x74
    SET_FLUSH = 0xB0
    PAN_ID = 0xC0
    CHANNEL = 0xC2
    SAVE_WIRELESS = 0xC5
    BATTERY = 0xCA
    PAIRED = 0xD0
    SET_PAIRED = 0xD1
    SET_WIRELESS_HEADER = 0xDB
    WIRELESS_HEADER = 0xDC
    SET_WIRED_HEADER = 0xDD
    STREAMED = 0xFF  # only ever an echo


# The turn rate goes unused. It keeps the frame to the layout checked against the makers' parser.
SLOTS = bytes([Opcode.ORIENTATION, Opcode.TURN_RATE, Opcode.BATTERY]).ljust(8, b"\xff")

_READING = struct.Struct(">4f12xB")
_HEADER = struct.Struct(">B4xBBBB")
_LENGTHS: dict[int, int] = dict.fromkeys(Opcode, 0) | {
    Opcode.POLL: _READING.size,
    Opcode.STREAMED: _READING.size,
    Opcode.PAN_ID: 2,
    Opcode.CHANNEL: 1,
    Opcode.BATTERY: 1,
    Opcode.PAIRED: 4,
    Opcode.WIRELESS_HEADER: 4,
}
_NEARLY_UNIT = 0.02


class Reading(NamedTuple):
    orientation: Quaternion
    battery: int


class Reply(NamedTuple):
    address: int
    command: int
    succeeded: bool
    data: bytes


def read(data: bytes) -> Reading | None:
    """The reading in a reply's data, if it holds one."""
    if len(data) != _READING.size:
        return None
    x, y, z, w, battery = _READING.unpack(data)
    return Reading((x, y, z, w), battery)


def request(address: int, command: Opcode, arguments: bytes = b"") -> bytes:
    """A request to the dongle or to a sensor, which asks for a reply with a header."""
    if address == DONGLE:
        return _framed(0xF9, bytes([command]) + arguments)
    return _framed(0xFA, bytes([address, command]) + arguments)


def bare_request(command: Opcode, arguments: bytes = b"") -> bytes:
    """A request that the dongle answers without a header, or not at all if it has no data."""
    return _framed(0xF7, bytes([command]) + arguments)


def endless_timing(interval: float, delay: float) -> bytes:
    return struct.pack(">3I", round(interval * 1e6), 0xFFFFFFFF, round(delay * 1e6))


def _framed(start: int, body: bytes) -> bytes:
    return bytes([start, *body, sum(body) % 256])


class Decoder:
    """Finds replies, which have no start marker, by sliding along until the fields fit."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, arrived: bytes) -> list[Reply]:
        stream, at, replies = self._pending + arrived, 0, []
        while (start := at + _HEADER.size) <= len(stream):
            status, command, checksum, address, length = _HEADER.unpack_from(stream, at)
            if _is_header(status, command, address, length):
                if start + length > len(stream):
                    break
                reply = Reply(address, command, status == 0, stream[start : start + length])
                if _is_whole(reply, checksum):
                    replies.append(reply)
                    at = start + length
                    continue
            at += 1
        self._pending = stream[at:]
        return replies


def _is_header(status: int, command: int, address: int, length: int) -> bool:
    if command not in _LENGTHS or not (address < MOST_SENSORS or address == DONGLE):
        return False
    # A sensor with no slots set sends an empty reading.
    may_be_empty = status != 0 or _LENGTHS[command] == _READING.size
    return (status == 0 and length == _LENGTHS[command]) or (length == 0 and may_be_empty)


def _is_whole(reply: Reply, checksum: int) -> bool:
    if reply.succeeded and sum(reply.data) % 256 != checksum:
        return False
    if reading := read(reply.data):
        size = sum(part * part for part in reading.orientation)
        return abs(size - 1) < _NEARLY_UNIT and reply.address != DONGLE
    return True
