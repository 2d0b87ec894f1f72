"""Keeping every paired sensor sending, by whichever means this dongle turns out to allow."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from appliance.devices.yei.dongle import REPLY_SECONDS, Dongle
from appliance.devices.yei.heading import AXES, chest_heading
from appliance.devices.yei.protocol import DONGLE, SLOTS, Opcode, Reply, endless_timing, read
from appliance.model.headings import (
    MOST_SENSORS,
    SILENT_SECONDS,
    DongleHealth,
    DongleState,
    GyroHealth,
    HeadingSample,
)

INTERVAL = 0.04  # seconds between a sensor's readings

# The makers' manual and code disagree on which value turns flushing on and which command opens
# the gate. Their code's reading comes first. Polling, which needs neither, comes after the last.
_SWITCHES = [(flush, gate) for flush in (b"\x01", b"\x00") for gate in (Opcode.START, Opcode.STOP)]
_TRIAL_SECONDS = 0.6
_CALL_SECONDS = 1.0  # between calls to a sensor that is silent
_REVIEW_SECONDS = 1.0


@dataclass
class _Sensor:
    number: int
    serial: str
    battery: int | None = None
    readings: int = 0  # since the last review
    heard_at: float = -math.inf
    started_at: float = -math.inf
    call_at: float = 0.0
    poll_at: float = 0.0
    polled_at: float = -math.inf  # of the poll that is still unanswered

    def is_running(self, now: float) -> bool:
        """Silence for this long is also how the users of its headings learn of a restart."""
        return now - max(self.heard_at, self.started_at) < SILENT_SECONDS


class Streaming:
    def __init__(self, dongle: Dongle, deliver: Callable[[HeadingSample], None]) -> None:
        self._dongle, self._deliver = dongle, deliver
        self._sensors = {n: _Sensor(n, serial) for n, serial in dongle.paired().items()}
        self._untried, self._is_polling, self._is_proven = iter(_SWITCHES), False, False
        self._try_next_switches()
        self._reviewed_at = time.monotonic()
        self.health = DongleHealth("starting")
        dongle.on_reply = self._take

    def step(self) -> None:
        """A moment's work. At most one sensor is called, so that polls keep their pace."""
        self._dongle.listen()
        now = time.monotonic()
        silent = [one for one in self._sensors.values() if not one.is_running(now)]
        if due := [sensor for sensor in silent if sensor.call_at <= now]:
            self._start(min(due, key=lambda sensor: sensor.call_at))
        if self._is_polling:
            self._poll(now)
        elif not self._is_proven:
            self._judge_switches(now)
        if now - self._reviewed_at >= _REVIEW_SECONDS:
            self._review()

    def stop(self) -> None:
        """Stops every sensor's stream, to spare its battery."""
        for number in self._sensors:
            self._dongle.send(number, Opcode.STOP)

    def _take(self, reply: Reply) -> None:
        sensor = self._sensors.get(reply.address)
        if sensor and reply.command == Opcode.POLL:
            sensor.polled_at = -math.inf
        # Until it is set up, a sensor that was left streaming may have other axes.
        if sensor and sensor.started_at > -math.inf and (reading := read(reply.data)):
            self._is_proven |= reply.command == Opcode.STREAMED
            sensor.heard_at, sensor.battery = time.monotonic(), reading.battery
            sensor.readings += 1
            if (heading := chest_heading(reading.orientation)) is not None:
                self._deliver(HeadingSample(sensor.number, sensor.heard_at, heading))

    def _start(self, sensor: _Sensor) -> None:
        """Sets a sensor up, which it forgets whenever it is switched off."""
        commands = {Opcode.SET_AXES: AXES, Opcode.SET_SLOTS: SLOTS}
        if not self._is_polling:
            turn_on_air = INTERVAL * sensor.number / MOST_SENSORS
            commands |= {
                Opcode.SET_TIMING: endless_timing(INTERVAL, turn_on_air),
                Opcode.START: b"",
            }
        is_there = self._dongle.ask(sensor.number, Opcode.STOP, tries=1) is not None
        if is_there and self._dongle.tell(sensor.number, commands):
            sensor.started_at = time.monotonic()
        else:
            sensor.call_at = time.monotonic() + _CALL_SECONDS

    def _judge_switches(self, now: float) -> None:
        """Tries the next switches if a started sensor answers, and yet nothing streams."""
        for sensor in self._sensors.values():
            if _TRIAL_SECONDS < now - sensor.started_at < SILENT_SECONDS:
                if self._dongle.ask(sensor.number, Opcode.BATTERY) is None:
                    sensor.started_at = -math.inf
                elif not self._is_proven:
                    self._try_next_switches()
                return

    def _try_next_switches(self) -> None:
        switches = next(self._untried, None)
        self._is_polling = switches is None
        flush, gate = switches or _SWITCHES[0]
        # Firmware without these may refuse them or say nothing, so no reply is waited for.
        self._dongle.send(DONGLE, Opcode.SET_FLUSH, flush)
        self._dongle.send(DONGLE, gate)
        for sensor in self._sensors.values():
            sensor.started_at = -math.inf

    def _poll(self, now: float) -> None:
        """Keeps one poll open for each sensor, since the dongle holds only 16 requests."""
        for sensor in self._sensors.values():
            is_due = now >= max(sensor.poll_at, sensor.polled_at + REPLY_SECONDS)
            if is_due and sensor.is_running(now):
                self._dongle.send(sensor.number, Opcode.POLL)
                sensor.polled_at, sensor.poll_at = now, max(sensor.poll_at + INTERVAL, now)

    def _review(self) -> None:
        self._dongle.check()
        now = time.monotonic()
        seconds, self._reviewed_at = now - self._reviewed_at, now
        sensors = []
        for one in self._sensors.values():
            rate, one.readings = one.readings / seconds, 0
            loss, heard = max(1 - rate * INTERVAL, 0.0), now - one.heard_at < SILENT_SECONDS
            sensors.append(GyroHealth(one.number, one.serial, heard, one.battery, rate, loss))
        state: DongleState = "streaming" if self._is_proven else "starting"
        self.health = DongleHealth("polling" if self._is_polling else state, None, tuple(sensors))
