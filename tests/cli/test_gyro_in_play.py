"""Headings from the dongle double, through `run` and `record`, and back out of the recording."""

import math
import time
from contextlib import closing, nullcontext

import pytest

from appliance.ipc.subscriber import Subscriber
from appliance.storage.recordings.gyro_file import read_samples
from tests.support.doubles.dongle import Sensor, Socket, firmware_with, worn
from tests.support.doubles.processes import TAGFLOOR, running_engine, started, wait_for
from tests.support.doubles.usb import Bus, floor_codes


@pytest.mark.parametrize("beside_the_engine", [False, True])
def test_headings_are_recorded_on_the_frames_clock_and_played_again(tmp_path, beside_the_engine):
    bus, out, socket = Bus(tmp_path / "usb"), tmp_path / "out", tmp_path / "engine.sock"
    with closing(Socket(tmp_path / "dongle")) as dongle:
        dongle.plug(firmware_with({2: Sensor(0xA2, worn(40))}))
        for camera in range(4):  # every floor where the site file has it
            bus.show(camera, [floor_codes(0, picture) for picture in range(3)])
        with bus.site_file.open("a") as site:
            site.write(f'\n[gyroscopes]\nenabled = true\nport = "{dongle.port}"\n')
        command = [TAGFLOOR, "record", out, "--site", bus.site_file, "--socket", socket]
        with (
            running_engine(bus, tmp_path) if beside_the_engine else nullcontext(),
            started(command, bus.environment) as recorder,
        ):
            wait_for(lambda: len(list(read_samples(out))) > 20)
            recorder.terminate()
            assert recorder.wait() == 0
    samples = list(read_samples(out))
    assert {(one.sensor, round(math.degrees(one.heading))) for one in samples} == {(2, 40)}
    assert 0 <= samples[0].t < samples[-1].t < max(float(p.stem) for p in out.glob("*/*.png")) + 0.5

    command = [
        TAGFLOOR,
        "run",
        "--recording",
        out,
        "--loop",
        "--socket",
        socket,
        "--logs",
        tmp_path,
    ]
    with started(command), closing(Subscriber(socket, ["headings"])) as listener:
        played = wait_for(lambda: listener.newest().get("headings"), 60)[-1]
    assert played.heading == pytest.approx(samples[0].heading)
    assert 0 < time.monotonic() - played.t < 30
