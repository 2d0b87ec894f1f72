"""`tagfloor run --service`, over doubles of libusb and of systemd."""

import json
import re
import signal
import time
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import cv2
import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.diagnosis.status_text import status_text, watch_text
from appliance.faults.table import Fault
from appliance.hours.override import lasting, override_path, write_override
from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.ipc.messages import DisplayHealth
from appliance.ipc.status import DongleStatus, SensorStatus, Status, read_status
from appliance.ipc.subscriber import Subscriber
from appliance.runtime import service
from appliance.runtime.inputs import LiveFeed
from appliance.runtime.scheduler import TickLoad
from appliance.storage.game_log.reader import logged_games
from appliance.storage.images.png import encode_depth
from appliance.storage.site.site_file import site_text
from appliance.system.systemd import SystemdService
from tests.support.doubles.processes import (
    TAGFLOOR,
    codes,
    started,
    status_when,
    tagfloor,
    wait_for,
)
from tests.support.doubles.systemd import Systemd
from tests.support.doubles.usb import SITE, Bus
from tests.support.scenes import tag_stage

COMPILE_SECONDS = 300


@pytest.fixture(scope="module")
def rounds():
    stage = tag_stage(4, seed=5, seconds=1.5)
    return [
        [one._replace(depth=one.depth.copy()) for one in frames] for frames, _ in stage.rounds()
    ]


@pytest.fixture
def systemd(tmp_path):
    with closing(Systemd(tmp_path)) as systemd:
        yield systemd


@pytest.fixture
def socket(tmp_path):
    return tmp_path / "engine.sock"


def command(socket, *options):
    logs = socket.with_name("games")
    return [TAGFLOOR, "run", "--service", "--socket", socket, "--logs", logs, *options]


def test_the_engine_follows_its_site_file_through_good_and_bad(tmp_path, socket, systemd, rounds):
    bus, site, good = Bus(tmp_path / "usb"), tmp_path / "site.toml", site_text(SITE)
    bus.show_rounds(rounds)
    with started(command(socket, "--site", site), bus.environment | systemd.variables) as engine:

        def reload(text):
            site.write_text(text)
            engine.send_signal(signal.SIGHUP)

        def when(*wanted):
            return status_when(socket, lambda now: codes(now) == {"display-down", *wanted})

        systemd.wait_for("READY=1")
        assert not when("site-missing")["playing"]
        site.write_text("[field]\nsiz = 3\n")
        assert "Did you mean size?" in when("site-wrong")["faults"][0]["detail"]

        site.write_text(good)
        status_when(
            socket, lambda now: now["players"] and bus.cameras["streaming"].all(), COMPILE_SECONDS
        )
        assert socket.stat().st_mode & 0o777 == 0o660
        cameras, before = [bus.holder(camera) for camera in range(4)], when()

        engine.send_signal(signal.SIGSTOP)
        time.sleep(0.3)
        engine.send_signal(signal.SIGCONT)
        status_when(socket, lambda now: now["missed"] >= 4)
        reload("nonsense")
        refused = when("site-wrong")
        assert [f["severity"] for f in refused["faults"] if f["code"] == "site-wrong"] == [
            "degraded"
        ]
        status_when(socket, lambda now: now["ticks"] > refused["ticks"] > before["ticks"])

        reload(good + "\n[display]\ndelay = 0.2\n")
        when()
        assert len(logged_games(tmp_path / "games")) == 1

        reload(good.replace("7.0", "6.5") + "\n[log]\ntracks = true\n")
        after = status_when(socket, lambda now: now.get("field") == [6.5, 6.0])
        assert all(after[count] >= refused[count] for count in ("ticks", "late", "missed"))
        tracks = wait_for(lambda: list(tmp_path.glob("games/game-000002/tracks.csv")))[0]
        assert not any(path.stat().st_mode & 0o007 for path in (tracks, *tracks.parents[:2]))
        assert [bus.holder(camera) for camera in range(4)] == cameras

        with closing(subscribe_to_frames(socket)) as subscription:
            fewer = site_text(SITE.model_copy(update={"sensors": SITE.sensors[:1]}))
            reload(f'{fewer}\n[gyroscopes]\nenabled = true\nport = "{tmp_path}/none"\n')
            wait_for(subscription.is_over)
        assert list(when("gyro-unplugged")["sensors"]) == ["south-west"]
        bus.set(0, "unplugged")
        blind = when("gyro-unplugged", "sensor-absent", "no-sensors")
        assert blind.keys() == Status.__annotations__.keys()
        assert blind["sensors"]["south-west"].keys() == SensorStatus.__annotations__.keys()
        assert blind["gyroscopes"].keys() == DongleStatus.__annotations__.keys()
        assert "sensor-absent (south-west)" in status_text(blind)
        assert re.search(r"^\|.*X.*\|", watch_text(blind), re.M)
        assert max(map(len, f"{status_text(blind)}\n{watch_text(blind)}".splitlines())) <= 80
        engine.terminate()
        assert engine.wait(30) == 0
    assert len(systemd.times("READY=1")) == 1


def test_staff_set_it_up_while_it_is_closed_then_open_it_and_teach(tmp_path, socket, systemd):
    def game(*words, status=0):
        result = CliRunner().invoke(main, ["game", *words, "--socket", str(socket)])
        assert result.exit_code == status, result.output
        return result.output

    bus, site = Bus(tmp_path / "usb"), tmp_path / "site.toml"
    own = '[[lessons]]\nname = "Year 3"\ngames = [{mode = "ball", minutes = 2}]\n'
    site.write_text(text := f"{site_text(SITE)}\n{own}")
    write_override(override_path(site), lasting(False, 3600, datetime.now(UTC), None))
    with (
        started(command(socket, "--site", site), bus.environment | systemd.variables),
        closing(Subscriber(socket, ["scene"])) as display,
    ):
        wait_for(lambda: systemd.times("READY=1"), COMPILE_SECONDS)
        assert "language nl" in game("set", "language", "NL")
        assert "less than or equal to 1" in game("set", "volume", "40", status=2)
        assert game("lesson").startswith("Year 3      2 minutes")
        assert "is closed" in game("lesson", "year 3", status=2)
        assert wait_for(lambda: display.newest().get("scene")).choices.language == "nl"

        assert "open by override" in game("hours", "open", "45m")
        status_when(socket, lambda now: now["playing"])
        assert "session     15 min left" in game("session", "15m")
        assert "ball starts once the class is on the field" in game("lesson", "year 3")
        assert "Year 3" in status_text(read_status(socket))
        assert game("person") == "Nobody is on the field.\n"

        game("hours", "close")
        closed = status_when(socket, lambda now: now["answered"] and not now["playing"])
        assert (closed["lesson"], closed["session"]) == (None, None)
        assert closed["settings"]["language"] == "nl"
    assert site.read_text() == text


def test_a_recording_is_played_looked_at_and_missed_when_it_stops(
    tmp_path, socket, systemd, rounds, monkeypatch
):
    recording, picture, bundle = tmp_path / "clip", tmp_path / "now.png", tmp_path / "help.zip"
    for sensor, t, depth in (frame for frames in rounds for frame in frames):
        (folder := recording / SITE.sensors[sensor].name).mkdir(parents=True, exist_ok=True)
        (folder / f"{t:.4f}.png").write_bytes(encode_depth(depth))
    (recording / "site.toml").write_text(f"# the wifi's password is sesame\n{site_text(SITE)}")
    monkeypatch.setenv(*next(iter(systemd.variables.items())))
    with (
        started(command(socket, "--recording", recording, "--loop")) as engine,
        closing(Subscriber(socket, [])) as display,
    ):
        systemd.wait_for("READY=1", COMPILE_SECONDS)
        assert read_status(socket)["ticks"] > 0
        status_when(socket, lambda now: now["players"])

        def with_display(*faults):
            display.messages()
            display.report(DisplayHealth(time.monotonic(), 12, 60.0, (800, 600), faults))
            return read_status(socket)

        wait_for(lambda: (now := with_display())["display"] and not codes(now))
        wait_for(lambda: codes(with_display(Fault("no-projector"))) == {"no-projector"})
        display.close()

        output, _ = tagfloor("status", "--json", "--socket", socket, status=2)
        assert codes(json.loads(output)) == {"display-down"}

        tagfloor("snapshot", picture, "--socket", socket)
        for half in (slice(60, 600), slice(700, 1240)):
            assert (cv2.imread(picture)[80:560, half].max(axis=2) > 150).sum() > 200

        places = ["--socket", socket, "--logs", tmp_path / "games"]
        output, _ = tagfloor("doctor", "--json", "--bundle", bundle, *places, status=2)
        checks = json.loads(output)["checks"]
        assert checks["tick"]["text"].startswith("in play")
        assert checks["site file"]["verdict"] == "fine"
        assert "display-down" in codes(checks["display"])
        with zipfile.ZipFile(bundle) as archive:
            assert b"south-west" in archive.read("site.toml")
            assert not any(b"sesame" in archive.read(name) for name in archive.namelist())

        assert len(systemd.times("WATCHDOG=1")) > 1
        engine.send_signal(signal.SIGSTOP)
        monkeypatch.setattr("appliance.ipc.status._ANSWER_SECONDS", 0.3)
        stuck = status_when(socket, lambda now: codes(now) == {"engine-stuck"})
        assert (stuck["verdict"], stuck["players"]) == ("down", 0)
    assert codes(read_status(socket)) == {"engine-down"}


def test_while_compiling_it_asks_for_time_answers_and_claims_nothing(tmp_path, socket, monkeypatch):
    notices, answers = [], []

    def compile_slowly():
        while len(notices) < 3:
            answers.append(read_status(socket))

    monkeypatch.setattr(service, "load_kernels", compile_slowly)
    monkeypatch.setattr("os.umask", lambda _: 0)
    (site := tmp_path / "site.toml").write_text(site_text(SITE))
    orders = service.EngineOptions(LiveFeed(), site, socket, tmp_path, 0, 60)
    service.run_engine(orders, SystemdService(lambda: len(notices) >= 3, notices.append))
    assert {notice.partition("=")[0] for notice in notices} == {"EXTEND_TIMEOUT_USEC"}
    assert "starting" in codes(answers[0])


def test_outside_a_service_a_missing_site_file_is_an_error(tmp_path, socket):
    _, message = tagfloor("run", "--site", tmp_path / "none.toml", "--socket", socket, status=2)
    assert "no site file" in message


def test_one_stall_is_no_fault_but_lasting_lateness_is():
    pace, verdicts = TickLoad(), []
    for ticks, late, missed in ((180, 1, 20), (380, 100, 20), (580, 101, 20)):
        pace.update({"ticks": ticks, "late": late, "missed": missed})
        verdicts.append([fault.code for fault in pace.faults])
    assert verdicts == [[], ["tick-late"], []]
