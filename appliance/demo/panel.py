"""The real panel in front of the demo's engine, with a pairing link always on offer."""

from collections.abc import Callable
from pathlib import Path
from socket import gaierror, getaddrinfo

from appliance.faults.table import FaultError
from appliance.ipc.packets import PROTOCOL
from appliance.ipc.server import Server
from appliance.ipc.status import Status, new_status
from appliance.model.errors import UserError
from appliance.panel.pairings import CODE_SECONDS, Pairings, pairing_link
from appliance.panel.service import open_port, run_panel
from appliance.runtime.engine import Engine
from appliance.site.panel import PANEL_PORT, PanelSettings
from appliance.site.schema import Site
from appliance.site.venue import host_and_port
from appliance.system.workers import Child


class DemoPanel:
    def __init__(self, address: str, on_link: Callable[[str], None]) -> None:
        """A wrong address is refused here, before anything is compiled."""
        try:
            host, port = host_and_port(address, PANEL_PORT)
            _, (listen, *_) = min((family, at) for family, *_, at in getaddrinfo(host, port))
            own = {"host": host.lower(), "port": port, "listen": listen}
            self._settings = PanelSettings().model_copy(update=own)
            open_port(self._settings).close()
        except (ValueError, gaierror, FaultError) as error:
            cause = error.fault.detail if isinstance(error, FaultError) else error
            raise UserError(
                f"--panel {address}: {cause}. Give an address of this computer and a free port, "
                "as in 127.0.0.1:8080."
            ) from None
        self._on_link, self._code = on_link, ""

    def start(self, socket: Path) -> Child:
        self._pairings = Pairings(folder := socket.with_name("pairings"))
        return Child(run_panel, socket, folder)

    def follow(self, server: Server, engine: Engine, site: Site) -> None:
        def status() -> Status:
            answer = Status(answered=True, playing=True, protocol=PROTOCOL, source="simulation")
            return new_status([]) | engine.counts() | engine.play_status() | answer

        server.status, server.site = status, site.model_copy(update={"panel": self._settings})
        self._server = server

    def offer_link(self) -> None:
        """A new one whenever the last has been used or has expired."""
        if (panel := self._server.panel) and panel.url and not self._pairings.find(self._code):
            self._code = self._pairings.add("code", "", CODE_SECONDS)
            self._on_link(pairing_link(panel.url, self._code))
