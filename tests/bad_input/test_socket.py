"""The engine's sockets, with its real monitor behind them."""

import json
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.diagnosis.status_text import status_text
from appliance.faults.table import Fault
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import Command, CommandRequest
from appliance.ipc.listener import LARGEST_REQUEST
from appliance.ipc.messages import (
    FRAMES,
    DisplayHealth,
    ProjectorHealth,
    VenueHealth,
    decode,
    encode,
    venue_socket,
)
from appliance.ipc.packets import LARGEST_PACKET, PROTOCOL, STATUS, new_socket
from appliance.ipc.server import MOST_CLIENTS, Server
from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.model.scene import Circle, Guide, Mark, Scene, SensorView
from appliance.perception.tracker import MAX_TRACKS
from appliance.runtime.monitor import Monitor
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.writer import GameLog
from appliance.storage.site.site_file import site_text
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.systemd import SystemdService
from tests.support.bad_input.damage import damaged, spoilt_json
from tests.support.game_logs import CIRCLES

NEVER_STALE = 1e12
FAULTS = [Fault("no-projector", "seen", None, 1.0)]
PROJECTORS = [ProjectorHealth("hall", "on", [12], {"fan": "warning"})]
MESSAGES = {
    "subscribe": frozenset({"scene"}),
    "guide": Guide("Stand here", "and wait", 0.5, Mark(0, 0.1, 0.2)),
    "display": DisplayHealth(NEVER_STALE, 12, 60.0, (800, 600), FAULTS),
    "venue": VenueHealth(NEVER_STALE, PROJECTORS, "127.0.0.1:3333", "tagfloor.prom", FAULTS),
    "command": CommandRequest(PROTOCOL, NEVER_STALE, Command("mode", "freeze")),
    "scene": Scene(1.0, CIRCLES),
    "view": SensorView(0, 0.03, (0, 0), 1, b"x"),
}


def spoilt(kind):
    packet = encode(kind, MESSAGES[kind])
    head, _, body = packet.partition(b"\n")
    return spoilt_json(body).map(lambda text: head + b"\n" + text) | damaged(packet)


PACKETS = st.one_of(*map(spoilt, MESSAGES), st.binary(max_size=20))


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """Its socket, and a function that ticks."""
    folder = tmp_path_factory.mktemp("engine")
    site, socket = folder / "site.toml", folder / "engine.sock"
    site.write_text(f'{site_text(REFERENCE_SITE)}\n[tuio]\naddress = "127.0.0.1:3333"\n')
    with closing(Server(socket)) as server:
        watch = SiteWatcher(site, SystemdService(lambda: False))
        monitor = Monitor(server, watch, HoursTracker(site), GameLog(folder, None, "camera"))
        yield socket, lambda: (server.poll(), monitor.after_tick())


@pytest.fixture
def connect(server, tmp_path):
    def connect(request):
        client = stack.enter_context(sending(tmp_path / "engine.sock", request))
        server.poll()
        return client

    with ExitStack() as stack:
        yield connect


def sending(socket, request):
    client = new_socket()
    client.connect(str(socket))
    if request is not None:
        client.send(request)
    return client


@given(PACKETS, st.booleans())
def test_whatever_a_client_sends_status_can_still_be_shown(engine, packet, is_venue):
    socket, tick = engine
    with sending(venue_socket(socket) if is_venue else socket, packet):
        tick()
        with sending(socket, STATUS) as asker, pytest.MonkeyPatch.context() as patch:
            tick()
            answer = asker.recv(LARGEST_PACKET).removeprefix(STATUS)
            status = json.loads(answer, parse_constant=pytest.fail)
            patch.setattr("appliance.ipc.status.ask", lambda *_: status)
            assert "starting" in status_text(read_status(socket))


@given(PACKETS)
def test_a_packet_is_refused_or_means_the_same_when_passed_on(packet):
    try:
        passed_on = encode(*decode(packet))
    except ValueError:
        return
    assert encode(*decode(passed_on)) == passed_on


def test_a_request_that_is_too_long_loses_its_sender_the_connection(server, connect):
    assert connect(encode("guide", Guide("x" * LARGEST_REQUEST))).recv(1) == b""
    assert server.guide is None


def test_the_fullest_scene_fits_a_packet():
    long = -1 / 3e5
    circle = Circle(10**9, *[long] * 5, "tagger", long, False, long, long, long)
    assert len(encode("scene", Scene(0, (circle,) * MAX_TRACKS))) < LARGEST_PACKET


@pytest.mark.parametrize("idle", [None, encode("subscribe", frozenset({"view"}))])
def test_idle_clients_shut_nobody_out(server, connect, idle):
    server.is_closed, server.status = True, lambda: {"ticks": 3}
    connect(FRAMES), connect(encode("display", MESSAGES["display"]))
    listener = connect(encode("subscribe", frozenset({"scene"})))
    for _ in range(2 * MOST_CLIENTS):
        connect(idle)
        server.publish("view", SensorView(0, 0.03, (0, 0), 300, bytes(90_000)))
    assert connect(STATUS).recv(100) == STATUS + b'{"ticks": 3}'
    assert server.has_frame_reader and server.display
    server.publish("scene", Scene(1.0))
    assert decode(listener.recv(LARGEST_PACKET)) == ("scene", Scene(1.0))


def test_a_client_that_fell_behind_is_soon_heard_to_the_end(server, connect):
    with connect(None) as display:
        for _ in range(6):
            display.send(encode("display", MESSAGES["display"]))
    server.poll()
    assert server.display
    server.poll()
    assert not server.display


def test_status_is_worked_out_once_a_tick_however_many_ask(server, connect):
    askers = [connect(None) for _ in range(10)]
    server.status = lambda: {"at": time.monotonic_ns()}
    for asker in askers:
        asker.send(STATUS)
    server.poll()
    first = {asker.recv(100) for asker in askers}
    assert len(first) == 1 and connect(STATUS).recv(100) not in first


def test_an_engine_of_another_version_is_named_as_that(tmp_path):
    with new_socket() as engine, closing(Subscriber(tmp_path / "old.sock", ["scene"])) as floor:
        engine.bind(str(tmp_path / "old.sock"))
        engine.listen()
        floor.messages()
        with engine.accept()[0] as connection:
            connection.send(b"scene\n{}")
            with pytest.raises(UserError, match="another version"):
                floor.messages()


def test_an_order_without_a_site_is_refused_with_the_remedy(server, connect):
    assert b"tagfloor status" in connect(encode("command", MESSAGES["command"])).recv(
        LARGEST_PACKET
    )


def test_a_client_of_another_version_is_told_so(server, connect, monkeypatch):
    server.handle = pytest.fail
    later = encode("command", MESSAGES["command"]._replace(protocol=PROTOCOL + 1))
    assert b"another version" in connect(later).recv(LARGEST_PACKET)
    monkeypatch.setattr("appliance.ipc.status.ask", lambda *_: {"protocol": PROTOCOL + 1})
    assert "another version" in status_text(read_status(Path("engine.sock")))
