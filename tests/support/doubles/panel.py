"""Talking to a panel on loopback, and a real engine and panel to talk to."""

import json
import math
import socket
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPSConnection
from typing import NamedTuple

import numpy as np

from appliance.ipc.messages import DisplayHealth
from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.simulation.paths import Followers
from appliance.site.schema import PlayField, Sensor, Site
from appliance.system.workers import PeriodicWorker
from tests.support.doubles.nodes import free_port
from tests.support.doubles.processes import TAGFLOOR, started, status_when, tagfloor
from tests.support.scenes import Stage, record

PLAYERS = 4

_SECONDS = 4.0
_SITE = Site(
    field=PlayField(size=(4.0, 3.0)), sensors=(Sensor(name="middle", position=(2.0, 1.5, 5.3)),)
)


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    def json(self):
        return json.loads(self.text)


def connection_to(port, tls=None):
    if tls:
        return HTTPSConnection("127.0.0.1", port, timeout=60, context=tls)
    return HTTPConnection("127.0.0.1", port, timeout=60)


def ask(port, path, headers=None, body=None, method=None, tls=None):
    """Of a stream, it reads the first event."""
    with closing(connection_to(port, tls)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        with connection.getresponse() as answer:
            is_stream = "event-stream" in answer.headers.get("content-type", "")
            text = answer.readline() if is_stream else answer.read()
            return Answer(answer.status, answer.headers, text.decode(errors="replace"))


def open_stream(port, headers):
    """A page that reads no more than it is asked to."""
    connection = connection_to(port)
    connection.request("GET", "/api/events", headers={**headers, "Connection": "close"})
    return connection.getresponse()


def record_rounds(folder):
    """Each player walks a ring of their own, so that the recording repeats without a jump."""
    t = np.linspace(0, _SECONDS, 81)
    middles = [1 + 0.8j, 3 + 0.8j, 1 + 2.2j, 3 + 2.2j]
    rings = [middle + 0.3 * np.exp(1j * math.tau * t / _SECONDS) for middle in middles]
    paths = [np.column_stack([t, ring.real, ring.imag]) for ring in rings]
    record(Stage(Followers(paths, 1), 1, _SITE, seconds=_SECONDS, shape=(240, 320)), folder)


class Playground(ExitStack):
    """`tagfloor run` on a recording, and `tagfloor panel`, with their files in one folder."""

    def __init__(self, folder, recording, tables=""):
        super().__init__()
        self.folder, self.port, self._recording = folder, free_port(), recording
        self.socket, self.site = folder / "engine.sock", folder / "site.toml"
        self._display = self.enter_context(closing(Subscriber(self.socket, [])))
        self.enter_context(closing(PeriodicWorker(self._report_as_display)))
        self.url = f"http://127.0.0.1:{self.port}"
        own = (recording / "site.toml").read_text()
        self.site.write_text(f'{own}\n[panel]\nlisten = "127.0.0.1"\nport = {self.port}\n{tables}')

    def start_engine(self):
        options = ["--site", self.site, "--socket", self.socket, "--logs", self.folder / "games"]
        command = [TAGFLOOR, "run", "--recording", self._recording, "--loop", *options]
        self.engine = self.enter_context(started(command))
        self.when(lambda status: status["answered"] and status["players"] >= 2, 600)

    def start_panel(self):
        options = ["--socket", self.socket, "--pairings", self.folder / "pairings"]
        self.panel = self.enter_context(started([TAGFLOOR, "panel", *options]))
        self.when(lambda status: status.get("panel") and status["panel"]["url"] and self._listens())

    def command(self, *words):
        """`tagfloor panel`'s output."""
        socket = ["--socket", self.socket] * (words[0] == "pair")
        return tagfloor("panel", *words, *socket, "--pairings", self.folder / "pairings")[0].strip()

    def status(self):
        return read_status(self.socket, 60)

    def when(self, condition, seconds=90):
        return status_when(self.socket, lambda one: one["answered"] and condition(one), seconds)

    def _report_as_display(self):
        self._display.messages()
        self._display.report(DisplayHealth(time.monotonic(), 0, 60.0, None, ()))
        return 0.5

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
