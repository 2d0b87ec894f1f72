"""A 3-Space dongle and its sensors behind a pty, built from the makers' manual.

It shares no code with the driver. Its replies follow the manual; they are not hardware captures.
"""

import math
import os
import pty
import random
import select
import struct
import threading
import time
import tty
from dataclasses import dataclass, field

CABLE = 0xFE
ARGUMENT_BYTES = {0x50: 8, 0x52: 12, 0x74: 1, 0xB0: 1, 0xC1: 2, 0xD0: 1, 0xD1: 5, 0xDB: 4, 0xDD: 4}


def product(one, other):
    """Of quaternions as x, y, z, w: the turn `other`, and then the turn `one`."""
    (a, b, c, d), (x, y, z, w) = one, other
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def about(axis, degrees):
    half = math.radians(degrees) / 2
    return (*(math.sin(half) * (name == axis) for name in "xyz"), math.cos(half))


def worn(left=0.0, lean=0.0, sideways=0.0, in_strap=0.0):
    """A sensor with its buttons facing out of a chest. A positive turn about Y is to the right."""
    upright = product(about("x", 90), about("y", in_strap))
    leaning = product(about("x", lean), product(about("z", sideways), upright))
    return product(about("y", -left), leaning)


@dataclass
class Sensor:
    serial: int
    orientation: tuple = field(default_factory=worn)
    battery: int = 87
    is_on: bool = True
    axes: int = 0
    slots: bytes = b""
    interval: float = 0.01
    stream_start: int | None = None  # the start byte of the command that started it
    due: float = 0.0

    def switch_off(self):
        self.is_on, self.axes, self.slots, self.stream_start = False, 0, b"", None

    def answer(self, start, command, arguments):
        """The data, or None for a command that it does not know."""
        match command:
            case 0x50:
                self.slots = arguments.rstrip(b"\xff")
            case 0x52:
                self.interval = int.from_bytes(arguments[:4]) / 1e6
            case 0x55 | 0x56:
                self.stream_start = start if command == 0x55 else None
            case 0x74:
                self.axes = arguments[0]
            case 0x60:
                pass
            case 0x54:
                return self.frame()
            case _:
                return self._measure(command)
        return b""

    def frame(self):
        return b"".join(self._measure(slot) for slot in self.slots)

    def _measure(self, command):
        x, y, z, w = self.orientation
        quaternion = struct.pack(">4f", *((x, y, z, w) if self.axes == 0 else (-x, -z, -y, w)))
        return {
            0x00: quaternion,
            0x06: quaternion,
            0x26: struct.pack(">3f", 0, 1.5, 0),
            0xC9: struct.pack(">f", 3.875),
            0xCA: bytes([self.battery]),
        }.get(command)


@dataclass
class Firmware:
    """Bytes in, bytes out. With `opens` None, no stream ever gets through."""

    sensors: list = field(default_factory=list)
    table: dict = field(default_factory=dict)
    opens: int | None = 0x55
    automatic: int | None = 1  # None for firmware that flushes anyway, and ignores the command
    loss: float = 0.0
    is_hung: bool = False
    micros: int = 1_000_000
    wired_header: int = 0
    wireless_header: int = 0
    flush: int | None = None
    gate: int | None = None
    pan_id: int = 1
    pending: bytes = b""
    saved_table: dict | None = None
    requests: list = field(default_factory=list)
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def receive(self, data):
        self.pending, replies = self.pending + data, b""
        while len(self.pending) >= 3:
            start = self.pending[0]
            if start not in (0xF7, 0xF8, 0xF9, 0xFA):
                self.pending = self.pending[1:]
                continue
            at = 2 if start in (0xF8, 0xFA) else 1
            size = at + 2 + ARGUMENT_BYTES.get(self.pending[at], 0)
            if len(self.pending) < size:
                break
            request, self.pending = self.pending[:size], self.pending[size:]
            if sum(request[1:-1]) & 0xFF == request[-1] and not self.is_hung:
                self.requests.append(request)
                address, command = request[1] if at == 2 else CABLE, request[at]
                answer = self._answer(start, address, command, request[at + 1 : -1])
                if command != 0xB0 or self.automatic is not None:
                    replies += self._packet(start, address, command, answer)
        return replies

    def stream(self, now):
        is_open = self.opens and self.gate == self.opens and self.automatic in (None, self.flush)
        frames = b""
        for address in list(self.table) if is_open and not self.is_hung else ():
            sensor = self._sensor(address)
            if sensor and (start := sensor.stream_start) and now >= sensor.due:
                sensor.due = max(sensor.due + sensor.interval, now)
                if self.rng.random() >= self.loss:
                    frames += self._packet(start, address, 0xFF, sensor.frame())
        return frames

    def _sensor(self, address):
        serial = self.table.get(address)
        return next((one for one in self.sensors if one.serial == serial and one.is_on), None)

    def _answer(self, start, address, command, arguments):
        if address != CABLE:
            sensor = self._sensor(address)
            is_reached = sensor and self.rng.random() >= self.loss
            return sensor.answer(start, command, arguments) if is_reached else None
        number = int.from_bytes(arguments)
        settings = {0xDD: "wired_header", 0xDB: "wireless_header", 0xB0: "flush", 0xC1: "pan_id"}
        if command in settings:
            setattr(self, settings[command], number)
        elif command in (0x55, 0x56):
            self.gate = command
        elif command == 0xD1:
            self.table[arguments[0]] = int.from_bytes(arguments[1:])
        elif command == 0xC5:
            self.saved_table = {sensor: serial for sensor, serial in self.table.items() if serial}
        else:
            return {
                0xB7: sum(1 << one for one in self.table if self._sensor(one)).to_bytes(2),
                0xC0: self.pan_id.to_bytes(2),
                0xC2: bytes([26]),
                0xD0: self.table.get(number, 0).to_bytes(4),
                0xD6: bytes([200]),
                0xDC: self.wireless_header.to_bytes(4),
            }.get(command)
        return b""

    def _packet(self, start, address, echo, answer):
        data, failed = answer or b"", answer is None
        if start == 0xF7:
            return data
        if start == 0xF8:
            return bytes([1, address]) if failed else bytes([0, address, len(data)]) + data
        fields = {
            0x01: bytes([failed]),
            0x02: self.micros.to_bytes(4),
            0x04: bytes([echo]),
            0x08: bytes([sum(data) & 0xFF]),
            0x10: bytes([address]),
            0x40: bytes([len(data)]),
        }
        wanted = self.wired_header if start == 0xF9 else self.wireless_header
        return b"".join(part for bit, part in fields.items() if wanted & bit) + data


def firmware_with(sensors, **options):
    """Given each paired sensor by its number."""
    table = {number: sensor.serial for number, sensor in sensors.items()}
    return Firmware(list(sensors.values()), table, **options)


class Socket:
    """Where a dongle is plugged in. `port` is a link to its pty, like udev's."""

    def __init__(self, port):
        self.port, self._thread = port, None

    def plug(self, firmware):
        ours, theirs = pty.openpty()
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        self.port.symlink_to(os.ttyname(theirs))
        self._pulled = threading.Event()
        self._thread = threading.Thread(target=self._serve, args=(firmware, ours, theirs))
        self._thread.start()
        return firmware

    def close(self):
        if self._thread:
            self.port.unlink()
            self._pulled.set()
            self._thread.join()
            self._thread = None

    def _serve(self, firmware, ours, theirs):
        while not self._pulled.is_set():
            readable, _, _ = select.select([ours], [], [], 0.004)
            output = firmware.receive(os.read(ours, 4096)) if readable else b""
            output += firmware.stream(time.monotonic())
            _, writable, _ = select.select([], [ours], [], 0)
            if output and writable:  # what nobody reads overflows
                os.write(ours, output)
        os.close(ours)
        os.close(theirs)


def streaming(sensors):
    firmware = firmware_with(sensors, wireless_header=0x5F, gate=0x55, flush=1)
    for sensor in sensors.values():
        sensor.slots, sensor.stream_start = bytes.fromhex("06 26 CA"), 0xFA
    return firmware
