"""The reader against the dongle double on a pty."""

import math
import time
from contextlib import ExitStack, closing
from dataclasses import astuple
from itertools import pairwise
from types import SimpleNamespace

import pytest
from serial.tools import list_ports

from appliance.devices.yei.dongle import Dongle, connected
from appliance.devices.yei.port import DongleFault
from appliance.devices.yei.reader import DongleReader
from appliance.model.headings import SILENT_SECONDS
from tests.support.doubles.dongle import Sensor, Socket, firmware_with, worn
from tests.support.doubles.processes import wait_for


@pytest.fixture
def socket(tmp_path):
    with closing(Socket(tmp_path / "dongle")) as socket:
        yield socket


def hear(reader, sensors, count=3):
    """Samples, until each of these sensors has given a few."""
    samples = []

    def has_enough():
        samples.extend(reader.samples(time.monotonic()))
        return all([one.sensor for one in samples].count(sensor) >= count for sensor in sensors)

    wait_for(has_enough)
    return samples


def degrees(samples):
    return {(one.sensor, round(math.degrees(one.heading))) for one in samples}


def test_fifteen_sensors_stream_over_a_lossy_radio(socket):
    sensors = {n: Sensor(0xA0 + n, worn(10 * n, in_strap=90 * n), 50 + n) for n in range(15)}
    socket.plug(firmware_with(sensors, loss=0.15))
    with closing(DongleReader(socket.port)) as reader:
        assert degrees(hear(reader, sensors)) == {(n, 10 * n) for n in sensors}
        wait_for(lambda: sum(one.heard for one in reader.health().sensors) == 15)
        health = reader.health()
    assert health.state == "streaming"
    assert [(one.serial, one.battery) for one in health.sensors] == [
        (f"000000A{n:X}", 50 + n) for n in sensors
    ]
    assert any(one.rate > 0 and 0 < one.loss < 1 for one in health.sensors)


def test_the_wire_carries_the_worked_examples_and_closing_stops_the_stream(socket):
    sensor = Sensor(0x12000A02)
    firmware = socket.plug(firmware_with({3: sensor}))
    with closing(DongleReader(socket.port)) as reader:
        hear(reader, [3])
    wait_for(lambda: sensor.stream_start is None)
    examples = [
        "F7 56 56",
        "F7 DD 00 00 00 5F 3C",
        "F7 DB 00 00 00 5F 3A",
        "F9 B0 01 B1",
        "F9 55 55",
        "FA 03 50 06 26 CA FF FF FF FF FF 44",
        "FA 03 55 58",
    ]
    order = [firmware.requests.index(bytes.fromhex(example)) for example in examples]
    assert order == sorted(order)


def test_each_reading_of_the_switches_gives_headings(tmp_path):
    """Five dongles side by side, since each wrong guess takes the driver a moment."""
    readers = {}
    with ExitStack() as stack:
        for opens, automatic in [(0x56, 1), (0x55, 0), (0x56, 0), (0x55, None), (None, 1)]:
            sensors = {0: Sensor(1, is_on=False), 3: Sensor(2, worn(40)), 9: Sensor(3, worn(-60))}
            socket = stack.enter_context(closing(Socket(tmp_path / f"{opens}-{automatic}")))
            socket.plug(firmware_with(sensors, opens=opens, automatic=automatic))
            readers[opens, automatic] = stack.enter_context(closing(DongleReader(socket.port)))
        for switches, reader in readers.items():
            assert degrees(hear(reader, [3, 9])) == {(3, 40), (9, -60)}, switches
        states = ["streaming"] * 4 + ["polling"]
        wait_for(lambda: [one.health().state for one in readers.values()] == states)


def test_what_a_crashed_program_left_behind_does_no_harm(socket):
    sensors = {
        n: Sensor(n, worn(25), axes=1, slots=b"\x06\x26\xca", stream_start=start)
        for n, start in ((1, 0xF8), (2, 0xFA))
    }
    socket.plug(firmware_with(sensors, opens=0x56, gate=0x56, flush=1, pending=b"\xfa\x01\x52\0"))
    with closing(DongleReader(socket.port)) as reader:
        assert degrees(hear(reader, sensors)) == {(1, 25), (2, 25)}


def test_a_late_answer_is_not_taken_for_the_next_questions():
    firmware = firmware_with({0: Sensor(0xA), 2: Sensor(0xC)}, wired_header=0x5F)
    asked = []

    def read(_):
        """It stalls at the first question, and then answers one at a time."""
        is_ready = asked and (firmware.requests or len(asked) > 1)
        return firmware.receive(asked.pop(0)) if is_ready else b""

    dongle = Dongle(SimpleNamespace(write=asked.append, read=read))
    assert dongle.paired() == {0: "0000000A", 2: "0000000C"}


def test_a_sensor_comes_back_after_a_gap_that_tells_of_its_restart(socket):
    sensor = Sensor(1)
    socket.plug(firmware_with({0: sensor, 1: Sensor(2)}))
    with closing(DongleReader(socket.port)) as reader:
        samples = hear(reader, [0])
        sensor.switch_off()
        wait_for(lambda: [one.heard for one in reader.health().sensors] == [False, True])
        samples += reader.samples(time.monotonic())
        sensor.orientation, sensor.is_on = worn(90), True
        later = hear(reader, [0])
    assert degrees(later) == {(0, 90), (1, 0)}
    times = [one.t for one in samples + later if one.sensor == 0]
    assert max(after - before for before, after in pairwise(times)) >= SILENT_SECONDS


def test_a_late_unplugged_or_hung_dongle_is_reported_and_picked_up(socket):
    with closing(DongleReader(socket.port)) as reader:
        for sensor in (0, 1):
            socket.close()
            wait_for(lambda: astuple(reader.health())[:3] == ("down", "unplugged", ()))
            firmware = socket.plug(firmware_with({sensor: Sensor(1)}))
            hear(reader, [sensor])
        firmware.is_hung = True
        wait_for(lambda: astuple(reader.health())[:3] == ("down", "no_answer", ()))
        reader.samples(time.monotonic())
        firmware.is_hung = False
        assert degrees(hear(reader, [1])) == {(1, 0)}


def test_only_the_port_with_the_dongles_usb_id_is_opened(socket, tmp_path, monkeypatch):
    def attach(*devices):
        ports = [
            SimpleNamespace(device=str(one.port.resolve()), vid=0x2476, pid=pid)
            for one, pid in devices
        ]
        monkeypatch.setattr(list_ports, "comports", lambda: ports)

    def fault(port):
        with pytest.raises(DongleFault) as raised, connected(port):
            pass
        return raised.value.cause

    with closing(Socket(tmp_path / "sensor on a cable")) as other:
        bystander = other.plug(firmware_with({}))
        socket.plug(firmware_with({4: Sensor(0xBEEF)}))
        attach((other, 0x1030))
        assert (fault(None), fault(other.port)) == ("unplugged", "not_a_dongle")
        attach((other, 0x1020), (socket, 0x1020))
        assert fault(None) == "several"
        attach((other, 0x1030), (socket, 0x1020))
        with connected(None) as dongle:
            assert dongle.paired() == {4: "0000BEEF"}
    assert not bystander.requests
