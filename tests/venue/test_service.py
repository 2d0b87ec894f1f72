"""The engine and the venue's process together, over doubles of all that they talk to."""

import json
import os
import re
import signal
import time
from contextlib import ExitStack, closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from appliance.diagnosis.status_text import status_text
from appliance.faults.table import Fault
from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.ipc.messages import DisplayHealth, venue_socket
from appliance.ipc.packets import new_socket
from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.scene import Guide, Scene, SensorView
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.reader import logged_games
from appliance.storage.site.site_file import site_text
from tests.support.doubles.processes import TAGFLOOR, started, status_when, tagfloor, wait_for
from tests.support.doubles.projector import OFF, ON, projector_double
from tests.support.doubles.systemd import Systemd
from tests.support.doubles.tuio import tuio_client
from tests.support.doubles.usb import SITE, Bus
from tests.support.promtool import PROJECT, promtool
from tests.support.scenes import tag_stage

COMPILE_SECONDS = 300


def network_sockets(pid):
    held = {str(path.readlink()) for path in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [path for kind in ("tcp*", "udp*") for path in Path("/proc/net").glob(kind)]
    rows = [line.split() for path in tables for line in path.read_text().splitlines()[1:]]
    return [row for row in rows if f"socket:[{row[9]}]" in held]


def test_a_closed_day_with_an_override_a_crash_and_an_installer(tmp_path):
    bus, socket, logs = Bus(tmp_path / "usb"), tmp_path / "engine.sock", tmp_path / "games"
    metrics, places = tmp_path / "tagfloor.prom", ["--site", bus.site_file, "--socket", socket]
    opens = date.today() + timedelta(days=3)
    (tmp_path / "tagfloor-pjlink").write_text("sesame\n")
    with ExitStack() as stack:
        projector = stack.enter_context(projector_double(password="sesame", is_instant=True))
        mute = stack.enter_context(projector_double())
        client = stack.enter_context(tuio_client())
        systemd = stack.enter_context(closing(Systemd(tmp_path)))
        floor = stack.enter_context(closing(Subscriber(socket, ["scene"])))
        projector.power, mute.greeting = ON, b""
        tables = f"""
            name = "North hall"
            [hours]
            daily = "8:30-15:30"
            closed = "{opens - timedelta(days=4)} to {opens - timedelta(days=1)}"
            [[pjlink]]
            address = "{projector.address}"
            name = "north"
            [tuio]
            address = "{client.address}"
            [metrics]
            file = "{metrics}"
        """
        bus.site_file.write_text(tables + site_text(SITE))
        environment = bus.environment | systemd.variables | {"CREDENTIALS_DIRECTORY": str(tmp_path)}

        def start(*command):
            return stack.enter_context(started([TAGFLOOR, *command, *places], environment))

        def is_closed():
            floor.report(DisplayHealth(time.monotonic(), 1, 60.0, None, [Fault("no-projector")]))
            scene = floor.newest().get("scene")
            is_dark = scene and scene.phase == "closed" and projector.power == OFF
            return is_dark and not bus.cameras["streaming"].any()

        engine, venue = start("run", "--service", "--logs", logs), start("venue", "--service")
        wait_for(is_closed)
        status_when(socket, lambda now: "north: off, lamp 1234 h" in status_text(now))
        output, _ = tagfloor("status", "--socket", socket)
        assert output.startswith(f"FINE: closed by schedule; opens {opens:%a %-d %b} at 08:30.")
        assert not bus.starts
        assert re.search(r"site +North hall, tagfloor \d", output)

        wait_for(lambda: len(systemd.times("READY=1")) == 2, COMPILE_SECONDS)
        with closing(subscribe_to_frames(socket)):
            wait_for(lambda: bus.cameras["streaming"].all() and projector.power == ON)
        wait_for(is_closed, 90)

        bus.show_rounds(frames for frames, _ in tag_stage(4, seed=5, seconds=1.0).rounds())
        floor.show(Guide("Stand on the mark"))
        status_when(socket, lambda now: now["playing"] and now["opening"]["cause"] == "installer")
        outlook = json.loads(tagfloor("hours", "open", "--json", "--socket", socket)[0])
        assert (outlook["is_open"], outlook["until"]) == (True, outlook["override_until"])
        wait_for(lambda: len(client.present) >= 2 and projector.power == ON)

        engine.kill()
        wait_for(lambda: not client.present)
        before = set(client.came)
        engine = start("run", "--service", "--logs", logs)
        assert not before & set(wait_for(lambda: client.present))
        assert projector.orders == [OFF, ON, OFF, ON]

        # A projector that never answers is added in the middle of a game.
        games, frames = wait_for(lambda: logged_games(logs)[1:]), read_status(socket)["frames"]
        bus.site_file.write_text(f'{tables}{site_text(SITE)}[[pjlink]]\naddress = "{mute.address}"')
        for process in (engine, venue):
            process.send_signal(signal.SIGHUP)
        status_when(socket, lambda now: len(now["venue"]["projectors"]) == 2)
        heard = len(client.frames)
        wait_for(lambda: len(client.frames) > heard + 5 and client.present)
        assert read_status(socket)["frames"] > frames
        assert len(logged_games(logs)[1:]) == len(games)
        text = wait_for(lambda: "sensor_streaming{" in (text := metrics.read_text()) and text)

        assert tagfloor("hours", "auto", *places)[0].startswith("Closed by schedule")
        status_when(socket, lambda now: not now["opening"]["is_open"])

    promtool("check", "metrics", text=text)
    watched = set(re.findall(r"tagfloor_\w+", (PROJECT / "deploy/alerts.yml").read_text()))
    assert watched <= set(re.findall(r"tagfloor_\w+", text))


def test_it_opens_a_network_socket_only_once_the_site_file_asks(tmp_path):
    (site := tmp_path / "site.toml").write_text(site_text(REFERENCE_SITE))
    command = [TAGFLOOR, "venue", "--service", "--site", site, "--socket", tmp_path / "none"]
    with (
        closing(Systemd(tmp_path)) as systemd,
        tuio_client() as client,
        started(command, os.environ | systemd.variables) as venue,
    ):
        systemd.wait_for("WATCHDOG=1")
        assert not network_sockets(venue.pid)
        site.write_text(f'{site_text(REFERENCE_SITE)}[tuio]\naddress = "{client.address}"')
        venue.send_signal(signal.SIGHUP)
        wait_for(lambda: client.frames)
        assert len(network_sockets(venue.pid)) == 1
        venue.terminate()
        assert venue.wait(30) == 0


@pytest.mark.parametrize(
    "request_", [b"frames\n", b'command\n[[1, 1e12, ["pause"]]]', b"guide\n[{}]"]
)
def test_the_venues_socket_gives_no_frames_and_takes_no_orders(tmp_path, server, request_):
    orders = []
    server.handle, server.is_closed = orders.append, True
    with new_socket() as connection:
        connection.connect(str(venue_socket(tmp_path / "engine.sock")))
        connection.send(request_)
        server.poll()
        assert connection.recv(100) == b""
    assert (orders, server.guide, server.has_frame_reader) == ([], None, False)


def test_the_venues_socket_gives_scenes_but_no_height_map(tmp_path, server):
    with closing(Subscriber(venue_socket(tmp_path / "engine.sock"), ["scene", "view"])) as venue:
        venue.messages()
        server.poll()
        server.publish("view", SensorView(0, 0.03, (0, 0), 1, b"x"))
        server.publish("scene", Scene(0))
        assert list(venue.newest()) == ["scene"]
