import json
import re
import time
from contextlib import ExitStack
from itertools import islice
from typing import get_args

import pytest

from appliance.ipc.commands import Command, Kind
from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.ipc.messages import panel_socket
from appliance.model.errors import UserError
from appliance.panel import api
from tests.panel.conftest import set_patience
from tests.support.doubles.panel import open_stream
from tests.test_manual import DOCS

PAUSE = {"kind": "pause"}


def test_each_of_the_engines_commands_is_passed_on_with_its_value(box):
    values = [None, True, 600, 0.5, "nl"]
    sent = [Command(kind, values[n % 5]) for n, kind in enumerate(get_args(Kind))]
    token = box.token()
    for one in sent:
        assert box.ask("/api/commands", token, one._asdict()).json() == {"mode": "classic"}
    assert list(map(repr, box.orders)) == list(map(repr, sent))


def test_the_manual_lists_just_those_commands():
    manual = (DOCS / "panel.md").read_text().partition("| `kind` |")[2]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", manual, re.M))
    assert set(re.findall(r"`(.*?)`", first_cells)) == set(get_args(Kind))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("kind=pause", 400, "Invalid JSON"),
        (b"\xff", 400, "Invalid JSON"),
        ("[" * 5000, 400, "Invalid JSON"),
        ({"kind": "dance"}, 400, "'pause'"),
        ({"value": 3}, 400, "kind"),
        ({"kind": "session", "seconds": 600}, 400, "seconds"),
        ({"kind": "mode", "value": ["freeze"]}, 400, "value"),
        ('{"kind": "volume", "value": NaN}', 400, "value"),
        ('{"kind": "volume", "value": 1e999}', 400, "value"),
        ({"kind": "mode", "value": "chess"}, 409, "no mode 'chess'"),
    ],
    ids=lambda one: str(one)[:30],
)
def test_a_wrong_command_is_refused_with_its_cause(box, body, status, cause):
    answer = box.ask("/api/commands", box.token(), body)
    assert answer.status == status and cause in answer.json()["error"]
    assert not box.orders


def test_a_command_as_windows_saves_it_is_taken(box):
    for encoding in ("utf-8-sig", "utf-16"):
        assert (
            box.ask("/api/commands", box.token(), json.dumps(PAUSE).encode(encoding)).status == 200
        )


def test_an_order_that_was_held_up_on_the_network_is_not_carried_out(box):
    token = box.token()
    clock = box.ask("/api/status", token).json()["clock"]
    for given, status in ((clock - 61, 409), (clock + 9999, 409), ("nan", 409), ("soon", 400)):
        assert box.ask(f"/api/commands?clock={given}", token, PAUSE).status == status
    assert not box.orders


def test_an_order_for_a_stuck_engine_is_void_and_a_page_is_told(box, monkeypatch):
    token = box.token()
    set_patience(monkeypatch, 0.1)
    with open_stream(box.port, token) as stream:
        with box.polling:
            assert box.ask("/api/commands", token, PAUSE).status == 503
            assert any(b"engine-stuck" in line for line in islice(stream, 1000))
        assert any(b'"answered": true' in line for line in islice(stream, 1000))
    assert not box.orders


def test_the_status_is_fresh_and_says_nothing_of_the_rig(box):
    token, now = box.token(), time.monotonic()
    answer = box.ask("/api/status", token)
    streamed = json.loads(box.ask("/api/events", token).text.removeprefix("data: "))
    for status in (answer.json(), streamed):
        assert status["clock"] >= round(now, 3) and status["mode"] == "classic"
        assert not {"site", "mounts", "breakdowns"} & set(status)
    assert "default-src 'self'" in answer.headers["content-security-policy"]
    assert box.ask("/api/nothing", token).json() == {"error": "Not Found"}


def test_the_panels_socket_gives_no_frames(box):
    with pytest.raises(UserError, match="gave no frames"):
        subscribe_to_frames(panel_socket(box.socket))


def test_pages_are_limited_and_a_closed_one_frees_its_place(box, monkeypatch):
    monkeypatch.setattr(api, "MOST_PAGES", 3)
    token = box.token()
    box.when(lambda health: health.pages == 0)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(open_stream(box.port, token)).readline()
        assert box.ask("/api/events", token).status == 503
        assert box.ask("/api/commands", token, PAUSE).status == 200
    box.when(lambda health: health.pages == 0)
    assert box.ask("/api/events", token).status == 200
