"""The port, the certificate and the code on the floor."""

import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPException

import pytest
import segno

from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.panel import access
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.site.site_file import load_site, site_text
from tests.support.doubles.processes import wait_for


def codes(health):
    return [fault.code for fault in health.faults]


def test_the_port_is_open_just_while_the_site_has_a_panel_and_it_is_free(idle_box):
    box = idle_box
    box.configure(is_on=False)
    with box.running():
        box.when(lambda health: True)
        with socket.create_server(("127.0.0.1", box.port)):  # so the panel has not taken it
            box.configure(host="Floor.School.example.")
            health = box.when(lambda health: codes(health) == ["panel-port"])
            assert not health.url and "in use" in health.faults[0].detail
        assert box.when(lambda one: not codes(one)).url == f"http://floor.school.example:{box.port}"
        assert (
            box.ask("/", box.token() | {"Host": f"floor.school.example:{box.port}"}).status == 200
        )
        box.configure(is_on=False)
        box.when(lambda health: not health.url)
        with pytest.raises(ConnectionRefusedError):
            box.ask("/")


def test_a_flood_is_turned_away_and_keeps_nobody_else_out(idle_box, monkeypatch):
    for limit in ("STRANGERS", "ORDERS", "READS"):
        monkeypatch.setattr(access, limit, (0.001, 2))
    with idle_box.running() as box:
        box.when(lambda health: health.url)
        noisy, quiet = box.token(), box.token()
        assert [box.ask("/").status for _ in range(3)] == [401, 401, 429]
        assert [box.ask("/", noisy).status for _ in range(3)] == [200, 200, 429]
        orders = [box.ask("/api/commands", one, {"kind": "pause"}) for one in [noisy] * 3 + [quiet]]
        assert [one.status for one in orders] == [200, 200, 429, 200]
        assert box.ask(f"/pair/{box.pairings.add('code', '', 600)}").status == 303


@pytest.fixture
def certificate(tmp_path):
    request = "openssl req -x509 -newkey ed25519 -noenc -subj /CN=box -keyout - -out - -addext"
    made = subprocess.check_output([*request.split(), "subjectAltName=IP:127.0.0.1"])
    (file := tmp_path / "panel.pem").write_bytes(made)
    return file


def test_with_a_certificate_it_speaks_only_https(idle_box, certificate):
    tls = ssl.create_default_context(cafile=certificate)
    with idle_box.running(certificate) as box:
        url = box.when(lambda health: health.url).url
        assert url == f"https://127.0.0.1:{box.port}"
        welcome = box.ask(f"/pair/{box.pairings.add('code', '', 600)}", tls=tls)
        assert "Secure" in (cookie := welcome.headers["set-cookie"])
        for origin, status in ((url, 200), (url.replace("https", "http"), 403)):
            assert box.ask("/", {"Cookie": cookie, "Origin": origin}, tls=tls).status == status
        with pytest.raises((ConnectionError, HTTPException)):
            box.ask("/")


def test_a_certificate_without_its_key_opens_no_port(idle_box, certificate):
    certificate.write_text(certificate.read_text().partition("-----END PRIVATE KEY-----")[2])
    with idle_box.running(certificate) as box:
        assert codes(box.when(codes)) == ["panel-certificate"]
        with pytest.raises(ConnectionRefusedError):
            box.ask("/")


def test_a_code_is_on_the_floor_until_staff_or_the_site_call_it_off(idle_box, monkeypatch):
    def floor_shows(is_shown):
        wait_for(lambda: bool(display.newest().get("qr", not is_shown)) == is_shown)

    monkeypatch.setattr("secrets.token_hex", lambda _: "c0de")
    wanted = segno.make_qr(f"http://127.0.0.1:{idle_box.port}/pair/c0de", error="m")
    with idle_box.running() as box, closing(Subscriber(box.socket, ["qr"])) as display:
        box.when(lambda health: health.url)
        floor_shows(False)
        for call_off in (
            lambda: display.ask_for_pairing(False),
            lambda: box.configure(floor_pairing=False),
        ):
            display.ask_for_pairing(True)
            floor_shows(True)
            assert [bytes(map(int, row)) for row in box.engine.panel.qr] == list(wanted.matrix)
            (code,) = box.pairings.listed()
            assert code.expires - code.made == pytest.approx(60)
            call_off()
            floor_shows(False)
            assert not box.pairings.listed()
        display.ask_for_pairing(True)
        for _ in range(3):
            assert not box.when(lambda health: True).qr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("port = 80", "1024"),
        ('listen = "box.example"', "IP address"),
        ('listen = "10.0.0.5:8080"', "IP address"),
        ('host = "box.example:8080"', "a key of its own"),
        ('host = "http://box.example"', "name or IP address"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, cause):
    (file := tmp_path / "site.toml").write_text(f"{site_text(REFERENCE_SITE)}\n[panel]\n{line}\n")
    with pytest.raises(UserError, match=cause):
        load_site(file)
