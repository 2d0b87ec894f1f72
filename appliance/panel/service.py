"""The panel's process. It opens its port only while the engine says that the site has [panel]."""

import asyncio
import fcntl
import logging
import os
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

import segno
import uvicorn

from appliance.faults.log import FaultLog
from appliance.faults.table import FaultError
from appliance.ipc.messages import PanelCue, PanelHealth, panel_socket
from appliance.ipc.subscriber import Subscriber
from appliance.panel.access import Access
from appliance.panel.api import Api
from appliance.panel.feed import StatusFeed
from appliance.panel.pairings import Pairings, pairing_link
from appliance.site.panel import PanelSettings
from appliance.system.systemd import SystemdService
from appliance.system.web import Port, server_config

_REVIEW_SECONDS = 0.25
_FLOOR_CODE_SECONDS = 60.0
_PRESS_SECONDS = 5.0  # an older press was for the process before this one
_SIOCGIFADDR = 0x8915

logger = logging.getLogger(__name__)


def run_panel(
    engine_socket: Path,
    folder: Path,
    certificate: Path | None = None,
    systemd: SystemdService | None = None,
) -> None:
    """Without `systemd`, as in a demo, it runs until it is killed."""
    systemd = systemd or SystemdService(lambda: False)
    asyncio.run(_run(panel_socket(engine_socket), Pairings(folder), certificate, systemd))


async def _run(
    engine_socket: Path, pairings: Pairings, certificate: Path | None, systemd: SystemdService
) -> None:
    """While the engine is away its last word stands, so that phones can be told of the fault."""
    cue, feed = PanelCue(None, None), StatusFeed(engine_socket)
    floor_code, fault_log = _FloorCode(pairings), FaultLog()
    server: _Server | None = None
    with closing(Subscriber(engine_socket, [])) as engine:
        async with asyncio.TaskGroup() as tasks:
            feeding = tasks.create_task(feed.run())
            while not systemd.is_stopped():
                cue, faults = engine.newest().get("panel_cue", cue), []
                if server and server.settings != cue.settings:
                    await server.stop()
                    server = None
                if cue.settings and not server:
                    api = Api(engine_socket, feed, Access(cue.settings, pairings))
                    try:
                        server = _Server(cue.settings, api, certificate, tasks)
                    except FaultError as error:
                        faults = [error.fault]
                url, now = server.url() if server else None, time.monotonic()
                qr, faults = floor_code.rows(cue, url, now), fault_log.update(faults, now)
                engine.report_panel(PanelHealth(now, url, feed.followers, faults, qr))
                systemd.completed()
                await asyncio.sleep(_REVIEW_SECONDS)
            if server:
                await server.stop()
            feeding.cancel()


class _Server(uvicorn.Server):
    def __init__(
        self, settings: PanelSettings, api: Api, certificate: Path | None, tasks: asyncio.TaskGroup
    ) -> None:
        super().__init__(server_config(api.app(), certificate))
        self.settings, self._api = settings, api
        try:
            self.config.load()
        except OSError as error:
            raise FaultError("panel-certificate", error.strerror or "") from None
        self._task = tasks.create_task(self.serve([open_port(settings)]))
        logger.info("serving the panel at %s", self.url())

    def url(self) -> str:
        host = self.settings.host or self.settings.listen
        with suppress(ValueError):  # a name
            host = own_address() if ip_address(host).is_unspecified else host
        host = f"[{host}]" if ":" in host else host
        return f"{'https' if self.config.is_ssl else 'http'}://{host}:{self.settings.port}"

    async def stop(self) -> None:
        self.should_exit = self._api.is_closing = True
        await self._task

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the service's


def open_port(settings: PanelSettings) -> Port:
    try:
        return Port(settings.listen, settings.port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise FaultError(
            "panel-port", f"{settings.listen}, port {settings.port}: {cause}"
        ) from None


def own_address() -> str:
    """That of the widest route, which is the building's network rather than the nodes'."""
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    with socket.socket() as probe:
        for name, *_ in sorted(routes, key=lambda row: (int(row[7], 16).bit_count(), int(row[6]))):
            with suppress(OSError):
                answer = fcntl.ioctl(probe, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                return socket.inet_ntoa(answer[20:24])
    return "127.0.0.1"


class _FloorCode:
    """The code that staff have asked for, until it is used, expires or is called off."""

    def __init__(self, pairings: Pairings) -> None:
        self._pairings, self._code = pairings, ""
        self._asked_at: float | None = None
        self._rows: list[str] = []

    def rows(self, cue: PanelCue, url: str | None, now: float) -> list[str]:
        asked_at = cue.pairing_asked_at if cue.settings and cue.settings.floor_pairing else None
        if asked_at != self._asked_at:
            self._asked_at = asked_at
            try:
                self._pairings.withdraw(self._code)
                if url and asked_at and now - asked_at < _PRESS_SECONDS:
                    self._code = self._pairings.add("code", "", _FLOOR_CODE_SECONDS)
                    qr = segno.make_qr(pairing_link(url, self._code), error="m")
                    self._rows = ["".join(map(str, row)) for row in qr.matrix]
            except OSError as error:
                logger.warning("no pairing code can be stored: %s", error)
        return self._rows if self._code and self._pairings.find(self._code) else []
