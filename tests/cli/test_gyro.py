import json
from contextlib import closing

import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.cli.gyro import gyro
from appliance.devices.yei.reader import DongleReader
from tests.support.doubles.dongle import Firmware, Sensor, Socket, about, firmware_with, worn
from tests.support.doubles.processes import wait_for


@pytest.fixture
def socket(tmp_path):
    with closing(Socket(tmp_path / "dongle")) as socket:
        yield socket


@pytest.fixture
def run(socket, monkeypatch):
    monkeypatch.setitem(main.commands, "gyro", gyro)
    return lambda *words: CliRunner().invoke(main, ["gyro", *words, "--port", str(socket.port)])


def test_list_shows_each_sensor(socket, run):
    sensors = {
        0: Sensor(0xA, worn(-90)),
        2: Sensor(0xB, is_on=False),
        3: Sensor(0xC, about("y", 5)),
    }
    socket.plug(firmware_with(sensors))
    assert run("list").stdout.splitlines() == [
        " 0  0000000A  battery 87 %, heading 270°",
        " 2  0000000B  not heard. Switch it on, and check that it is on channel 26 with PAN id 1.",
        " 3  0000000C  battery 87 %, lying flat",
    ]
    listed = json.loads(run("list", "--json").stdout)
    assert [
        (one["heard"], one["battery"], one["heading_degrees"]) for one in listed["sensors"]
    ] == [
        (True, 87, 270),
        (False, None, None),
        (True, 87, None),
    ]


def test_pairing_is_saved_fills_gaps_and_can_be_repeated(socket, run):
    firmware = socket.plug(Firmware([Sensor(0x12000A02)], {0: 7, 2: 8}))
    for serial in ("12000a02", "0x12000A02"):
        result = run("pair", serial)
        assert (result.stdout, result.stderr) == ("12000A02 is paired as sensor 1.\n", "")
    assert firmware.saved_table == {0: 7, 1: 0x12000A02, 2: 8}
    assert "does not answer" in run("pair", "00000009").stderr
    assert run("unpair", "00000007").exit_code == 0
    assert firmware.saved_table == {1: 0x12000A02, 2: 8, 3: 9}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("pair", "123"), "eight hexadecimal digits"),
        (("pair", "00000000"), "eight hexadecimal digits"),
        (("pair", "12000A02"), "Unpair one first"),
        (("unpair", "12000A02"), "is not paired"),
    ],
)
def test_mistakes_change_nothing(socket, run, words, message):
    firmware = socket.plug(Firmware(table={n: n + 1 for n in range(15)}))
    result = run(*words)
    assert (result.exit_code, firmware.table) == (2, {n: n + 1 for n in range(15)})
    assert message in result.stderr


def test_a_missing_dongle_and_a_plain_file_are_explained(socket, run):
    assert "not plugged in" in run("list").stderr
    socket.port.write_text("notes")
    assert "not a 3-Space dongle" in run("list").stderr
    assert socket.port.read_text() == "notes"


def test_the_engine_keeps_its_dongle(socket, run):
    socket.plug(firmware_with({0: Sensor(1)}))
    with closing(DongleReader(socket.port)) as reader:
        wait_for(lambda: reader.samples(0.0))
        result = run("list")
        reader.samples(0.0)
        wait_for(lambda: reader.samples(0.0))
    assert result.exit_code == 2
    assert "most likely the engine" in result.stderr
