import threading
import time
from contextlib import closing, contextmanager

import pytest

from appliance.ipc import commands, status
from appliance.ipc.commands import Refused
from appliance.ipc.packets import PROTOCOL
from appliance.ipc.server import Server
from appliance.ipc.status import new_status
from appliance.panel import service
from appliance.panel.pairings import Pairings
from appliance.panel.service import run_panel
from appliance.site.panel import PanelSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.system.systemd import SystemdService
from tests.support.doubles.panel import ask, free_port
from tests.support.doubles.processes import wait_for


class Box:
    """The real panel and the engine's real socket, with no game behind it."""

    def __init__(self, folder):
        self.socket, self.folder = folder / "engine.sock", folder / "pairings"
        self.pairings, self.port, self.orders = Pairings(self.folder), free_port(), []
        self.engine = Server(self.socket)
        self.engine.status, self.engine.handle = self._status, self._handle
        self.polling = threading.Lock()  # whoever holds it stalls the engine
        self.configure()

    def configure(self, is_on=True, **settings):
        own = {"listen": "127.0.0.1", "port": self.port} | settings
        panel = PanelSettings(**own) if is_on else None
        self.engine.site = REFERENCE_SITE.model_copy(update={"panel": panel})

    def when(self, condition):
        """The first such report from now on."""
        now = time.monotonic()
        return wait_for(
            lambda: (one := self.engine.panel) and one.t > now and condition(one) and one
        )

    def token(self):
        return {"Authorization": f"Bearer {self.pairings.add('token', 'till', None)}"}

    def ask(self, *request, **options):
        return ask(self.port, *request, **options)

    def _status(self):
        panel = self.engine.panel and {"url": self.engine.panel.url, "pages": 0}
        own = {"site": "/etc/site.toml", "mounts": {"north": [1, 2]}, "mode": "classic"}
        own["breakdowns"] = [{"kind": "left_out", "player": 7, "seconds": 20.0}]
        return new_status([]) | own | {"protocol": PROTOCOL, "answered": True, "panel": panel}

    def _handle(self, command):
        if command.value == "chess":
            raise Refused("there is no mode 'chess'")
        self.orders.append(command)
        return {"mode": "classic"}

    @contextmanager
    def running(self, certificate=None):
        def poll(done):
            while not done.wait(0.003):
                with self.polling:
                    self.engine.poll()

        def serve(done):
            run_panel(self.socket, self.folder, certificate, SystemdService(done.is_set))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(service, "_REVIEW_SECONDS", 0.02)
            patch.setattr(service, "_PRESS_SECONDS", 60)
            set_patience(patch, 60)
            with in_thread(poll), in_thread(serve):
                yield self


@contextmanager
def in_thread(job):
    done = threading.Event()
    thread = threading.Thread(target=job, args=[done], daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(60)
        assert not thread.is_alive()


def set_patience(patch, seconds):
    """With the engine, so that a busy machine makes no order late."""
    patch.setattr(commands, "_VALID_SECONDS", seconds)
    patch.setattr(commands, "_ANSWER_SECONDS", 2 * seconds)
    patch.setattr(status, "_ANSWER_SECONDS", 2 * seconds)


@pytest.fixture
def idle_box(tmp_path):
    box = Box(tmp_path)
    with closing(box.engine):
        yield box


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("panel"))
    with closing(box.engine), box.running():
        box.when(lambda health: health.url)
        yield box


@pytest.fixture
def box(serving):
    serving.orders.clear()
    for file in serving.folder.glob("*"):
        file.unlink()
    return serving
