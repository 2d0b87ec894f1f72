"""Who gets in."""

import json
import os
import socket
import time
from contextlib import ExitStack
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.panel import access
from appliance.panel.access import COOKIE, RateLimit
from appliance.panel.api import Api
from appliance.panel.pairings import Pairing
from appliance.system.web import MOST_CONNECTIONS
from tests.support.doubles.panel import open_stream

ROUTES = [(method, one.path) for one in Api(None, None, None).routes for method in one.methods]
PAUSE = {"kind": "pause"}


@pytest.fixture(scope="module", autouse=True)
def unhurried():
    """Each refusal must show its own cause, however fast the tests ask."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(access, "STRANGERS", (1000, 10_000))
        yield


def command(box, *words, status=0):
    socket = ["--socket", box.socket] * (words[0] == "pair")
    arguments = map(str, ["panel", *words, *socket, "--pairings", box.folder])
    result = CliRunner().invoke(main, list(arguments))
    assert result.exit_code == status, result.output
    return (result.stderr if status else result.stdout).strip()


def paired(box, *options):
    answer = box.ask(urlsplit(command(box, "pair", *options)).path)
    assert (answer.status, answer.headers["location"]) == (303, "/")
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def statuses(box, headers):
    answers = (
        box.ask(path, headers, PAUSE if method == "POST" else None, method)
        for method, path in ROUTES
    )
    return {one.status for one in answers}


def test_every_route_answers_a_paired_phone_and_a_token(box):
    assert {("POST", "/api/commands"), ("GET", "/api/events"), ("GET", "/panel.js")} < {*ROUTES}
    own = {"Origin": f"http://127.0.0.1:{box.port}", "Sec-Fetch-Site": "same-origin"}
    assert statuses(box, paired(box) | own) == statuses(box, box.token()) == {200}
    assert len(box.orders) == 2


@pytest.mark.parametrize("carrier", ["Cookie", "Authorization"])
@pytest.mark.parametrize("stranger", ["none", "guess", "code", "expired", "revoked", "damaged"])
def test_every_route_refuses_a_stranger(box, stranger, carrier):
    kind = "code" if stranger == "code" else "phone"
    secret = box.pairings.add(kind, "old", -1 if stranger == "expired" else 600)
    if stranger == "revoked":
        command(box, "revoke", "old")
    for file in box.folder.iterdir() if stranger == "damaged" else ():
        file.write_text(file.read_text()[:40])
    secret = {"none": "", "guess": secret[::-1]}.get(stranger, secret)
    prefix = f"{COOKIE}=" if carrier == "Cookie" else "Bearer "
    assert statuses(box, {carrier: prefix + secret} if secret else {}) == {401}
    assert not box.orders


@pytest.mark.parametrize(
    "foreign",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Host": "127.0.0.1.other.invalid"},
        {"Host": "["},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_every_route_refuses_another_site_even_with_the_cookie(box, foreign):
    assert statuses(box, paired(box) | foreign) == {403}
    code = box.pairings.add("code", "", 600)
    assert box.ask(f"/pair/{code}", foreign).status == 403
    assert box.pairings.find(code) and not box.orders


def test_a_code_works_once_and_its_secret_is_not_stored(box):
    link = command(box, "pair")
    assert link.startswith(f"http://127.0.0.1:{box.port}/pair/")
    path = urlsplit(link).path
    assert box.ask(path, method="HEAD").status == 401
    from_mail = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    cookie = box.ask(path, from_mail | {"User-Agent": "Mozilla (iPhone)"}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Max-Age=15552000" in cookie
    again = box.ask(path, {"Accept-Language": "pt, nl-BE;q=0.8"})
    assert again.status == 401 and "al gebruikt" in again.text
    # The paired phone may come back to it by its history.
    assert box.ask(path, {"Cookie": cookie}).headers["location"] == "/"
    assert [one.name for one in box.pairings.listed()] == ["iPhone at 127.0.0.1"]
    (file,) = box.folder.iterdir()
    assert cookie.partition(";")[0].partition("=")[2] not in file.name + file.read_text()


def test_only_a_fresh_code_pairs(box):
    for kind, seconds in (("code", -1), ("token", None), ("phone", 600)):
        assert box.ask(f"/pair/{box.pairings.add(kind, '', seconds)}").status == 401
    code = Pairing(id="", kind="code", name="", made=1000, expires=1300)
    assert [code.holds(now) for now in (999, 1000, 1299, 1300)] == [False, True, True, False]


def test_a_full_disk_is_named_and_spends_no_code(box, monkeypatch):
    link = f"/pair/{box.pairings.add('code', '', 600)}"
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", Mock(side_effect=OSError(28, "No space left on device")))
        assert "No space left" in box.ask(link).json()["error"]
    assert box.ask(link).status == 303


def test_a_phone_that_pairs_again_is_listed_once(box):
    old = paired(box)
    assert box.ask(urlsplit(command(box, "pair")).path, old).status == 303
    assert len(box.pairings.listed()) == 1 and box.ask("/", old).status == 401


def test_revoking_ends_a_stream_that_is_open_and_no_other(box):
    gym, hall = paired(box, "--name", "Gym <b>"), paired(box, "--name", "Hall")
    till = {"Authorization": f"Bearer {command(box, 'token', 'till', '--days', 2)}"}
    listed = json.loads(command(box, "list", "--json"))
    assert [(one["kind"], one["name"]) for one in listed] == [
        *(("phone", "Gym <b>"), ("phone", "Hall"), ("token", "till"))
    ]
    assert listed[0]["id"] in command(box, "list")
    with open_stream(box.port, gym) as stream:
        assert stream.readline().startswith(b"data: ")
        command(box, "revoke", listed[0]["id"])
        stream.read()  # which ends
    assert [box.ask("/", one).status for one in (gym, hall, till)] == [401, 200, 200]
    assert "nothing has the id" in command(box, "revoke", "gym", status=2)
    assert "--all" in command(box, "revoke", status=2)
    assert "one line" in command(box, "token", "a\x1b[2J", status=2)
    command(box, "revoke", "--all")
    assert command(box, "list") == "Nobody is paired."


def test_large_requests_are_refused(box):
    token = box.token()
    assert box.ask("/api/commands", token, " " * 17_000).status == 413
    assert box.ask("/api/commands", token | {"Transfer-Encoding": "chunked"}, "").status == 413
    assert not box.orders


def test_idle_connections_give_way_and_take_only_their_own_addresss_places(box):
    with ExitStack() as stack:
        token = box.token()
        stream = stack.enter_context(open_stream(box.port, token))
        first, *_ = [
            stack.enter_context(
                socket.create_connection(("127.0.0.1", box.port), 60, ("127.0.0.2", 0))
            )
            for _ in range(MOST_CONNECTIONS)
        ]
        assert first.recv(1) == b""
        now = time.monotonic()
        assert box.ask("/api/status", token).status == 200
        events = (json.loads(line[6:]) for line in stream if line.strip())
        assert any(one["clock"] > now for one in events)


def test_a_rate_limit_allows_a_burst_and_then_its_rate_to_each_key():
    limit = RateLimit(2, 5)
    assert sum(limit.allows("a", 100.0) for _ in range(20)) == 5
    assert limit.allows("b", 100.0)
    assert sum(limit.allows("a", 100 + step / 100) for step in range(1000)) == 20
