"""Who may send frames and who may read them, against a real relay on loopback."""

import json
import time
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import pytest
import zenoh
from click.testing import CliRunner

from appliance.cli import main
from appliance.devices.driver import CameraId
from appliance.devices.mailbox import Mailbox
from appliance.devices.remote import RemoteCameras, node_states
from appliance.nodes import sessions
from appliance.nodes.enrolment import enrol, read_registry, read_ticket, revoke
from appliance.nodes.messages import PROTOCOL, VERSION, FrameHeader, Report, number_of, pack_samples
from appliance.site.schema import Sensor
from tests.support.doubles.nodes import free_port, listening_ports
from tests.support.doubles.processes import TAGFLOOR, started, wait_for
from tests.support.doubles.wall_clock import WallClock

SENSOR = Sensor(name="a", node="north", serial="A1", position=(1, 1, 5))
SAMPLES = pack_samples(np.full((480, 640), 5000, np.uint16), 4)


@contextmanager
def relay(folder, environment=None):
    places = ["--registry", folder / "nodes.json", "--socket", folder / "engine.sock"]
    with started([TAGFLOOR, "relay", *places], environment) as process:
        wait_for(
            lambda: node_states(folder / "engine.sock", ["x"], False)["x"].cause != "relay_down"
        )
        yield process


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    """Its relay's date is 1972. Returns the tickets, and the mailbox of north's camera."""
    folder, port, tickets = tmp_path_factory.mktemp("box"), free_port(), {}
    for name in ("north", "south", "revoked", "foreign"):
        registry = folder / ("other.json" if name == "foreign" else "nodes.json")
        enrol(registry, "north" if name == "foreign" else name, "127.0.0.1", port, folder / name)
        tickets[name] = read_ticket(folder / name)
    revoke(folder / "nodes.json", "revoked")
    date = WallClock(folder)
    date.shift(730 - time.time() / 86400)
    with ExitStack() as stack:
        stack.enter_context(relay(folder, date.variables))
        mailbox = stack.enter_context(closing(Mailbox((480, 640))))
        stack.enter_context(closing(RemoteCameras([(SENSOR, mailbox)], folder / "engine.sock")))
        yield tickets, mailbox


def speak_as(session, name):
    now, camera = time.monotonic(), CameraId(SENSOR.model, SENSOR.serial)
    report = Report(protocol=PROTOCOL, version=VERSION, asked=now, now=now)
    session.put(sessions.REPORT.format(name), report.model_dump_json())
    header = FrameHeader(number_of(camera), now, 4, (0, 0, 0, 0, 1 / 30))
    session.put(sessions.FRAME.format(name), header.packed() + SAMPLES)


def test_a_node_speaks_only_for_its_own_cameras_and_reads_only_its_own_asks(box):
    tickets, mailbox = box
    with (
        sessions.open_node(tickets["south"]) as south,
        sessions.open_node(tickets["north"]) as north,
    ):
        keys = ("**", "up/**", "up/north/frame", "down/north/ask", "down/south/ask")
        ears = [south.declare_subscriber(key) for key in keys]
        wait_for(lambda: speak_as(north, "north") or mailbox.received > 20)
        heard = {str(one.key_expr) for ear in ears[:-1] for one in iter(ear.try_recv, None)}
        assert heard <= {"down/south/ask"}
        assert json.loads(wait_for(ears[-1].try_recv).payload.to_string())["strides"] == []
        north.close()
        time.sleep(0.2)
        before = mailbox.received
        for name in ("north", "south", "*") * 10:
            speak_as(south, name)
            time.sleep(0.01)
        assert mailbox.received == before


@pytest.mark.parametrize("kind", ["revoked", "foreign", "no certificate", "no TLS", "wrong box"])
def test_nobody_else_gets_a_session(box, kind):
    tickets, north = box[0], box[0]["north"]
    own = tickets["foreign"].box if kind == "wrong box" else north.box
    settings = sessions._settings("connect", tickets.get(kind, north).identity, own.authority)
    link, endpoint = settings["transport"]["link"], north.box.endpoint
    if kind == "no certificate":
        link["tls"] = {key: pem for key, pem in link["tls"].items() if key.startswith("root")}
    if kind == "no TLS":
        link["protocols"], endpoint = ["tcp"], endpoint.replace("tls", "tcp")
    with pytest.raises(zenoh.ZError, match="Unable to connect"):
        sessions._open(settings | {"mode": "client", "connect": {"endpoints": [endpoint]}})


def test_the_relay_has_a_port_only_while_a_node_is_enrolled(tmp_path):
    port, registry = free_port(), tmp_path / "nodes.json"
    with relay(tmp_path) as process:
        assert listening_ports(process.pid) == []
        enrol(registry, "north", "127.0.0.1", port, tmp_path / "ticket")
        assert wait_for(lambda: listening_ports(process.pid)) == [port]
        revoke(registry, "north")
        wait_for(lambda: not listening_ports(process.pid))


def node(*arguments, status=0):
    result = CliRunner().invoke(main, ["node", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_enrolling_joining_and_their_mistakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    box, own, ticket = ["--registry", "nodes.json"], ["--ticket", "own"], tmp_path / "north.ticket"
    for name, address, words in (
        ("north", "8.8.8.8", "not a private address"),
        ("north", "box.example", "not an IPv4 address"),
        ("up/*", "127.0.0.1", "cannot name a node"),
    ):
        assert words in node("enrol", name, "--address", address, *box, status=2)
    node("enrol", "north", "--address", "127.0.0.1", *box)
    assert "no longer works" in node("enrol", "north", "--address", "127.0.0.1", *box)
    assert ticket.stat().st_mode & 0o777 == 0o600
    node("enrol", "south", "--address", "127.0.0.1", "--out", "nodes.json", *box, status=2)
    node("join", ticket, *own)
    assert read_ticket(tmp_path / "own") == read_ticket(ticket)
    ticket.write_text(ticket.read_text().replace("PRIVATE KEY-----\\nM", "PRIVATE KEY-----\\nX"))
    for wrong in (ticket, "nodes.json"):
        assert "not a sound ticket" in node("join", wrong, *own, status=2)
    node("leave", *own)
    assert "no ticket" in node(*own, status=2)
    assert "Enrolled are: north" in node("revoke", "south", *box, status=2)
    node("revoke", "north", *box)
    assert read_registry(tmp_path / "nodes.json").nodes == {}
