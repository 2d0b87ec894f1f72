"""The display process: the newest scene, on every projector, at the screen's rate."""

import logging
import time
from contextlib import closing
from pathlib import Path

from appliance.display.fault_notice import FaultNotice
from appliance.display.gl.blend import EdgeBlend, page_for_words
from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import projections
from appliance.display.guide import draw_guide
from appliance.display.keys import Keys
from appliance.display.painter import Painter
from appliance.display.pairing import PairingCode
from appliance.display.projectors import Projectors
from appliance.display.screen import Window, desktop_size, open_window, screen_frames
from appliance.display.sound.soundtrack import Soundtrack
from appliance.faults.log import FaultLog
from appliance.faults.table import Fault, Shown, worst_first
from appliance.ipc.messages import DisplayHealth
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.model.scene import Choices, Guide, Places, Scene
from appliance.storage.site.watcher import SiteWatcher
from appliance.system.systemd import SystemdService

_REVIEW_SECONDS = 0.25
_ENGINE_SILENCE_SECONDS = 2.0
_GUIDE_SECONDS = 2.0  # outlasts the engine's taking up of a new calibration
_RETRY_SECONDS = 1.0
_FIRST_SCENE_SECONDS = 1.0  # the floor waits for it in the dark, in case it says "closed"

logger = logging.getLogger(__name__)


class Display:
    def __init__(
        self,
        site_file: Path,
        socket: Path,
        window_size: tuple[int, int] | None,
        systemd: SystemdService,
    ) -> None:
        self._window_size, self._systemd = window_size, systemd
        self._watcher = SiteWatcher(site_file, systemd)
        self._engine = Subscriber(socket, ["scene", "places", "faults", "guide", "dark", "qr"])
        self._pairing = PairingCode(self._engine)
        self._keys, self._sound = Keys(socket), Soundtrack(owns_cards=systemd.is_service)
        self._fault_log = FaultLog()
        self._health = DisplayHealth(time.monotonic(), 0, 0.0, None, ())
        self._frames, self._heard_at = 0, time.monotonic()
        self._engine_faults: list[Fault] = []
        self._guide: Guide | None = None
        self._guided_at, self._choices = 0.0, Choices()
        self._projectors = Projectors(may_arrange=systemd.is_service)
        self._dark: list[int] = []
        self._layout = self._projectors.layout(None, self._dark)

    def run(self) -> None:
        is_closed = False
        while not (is_closed or self._systemd.is_stopped()):
            self._systemd.ask_for_time()
            if not self._window_size:
                self._projectors.watch(self._watcher.site)
            try:
                window = open_window(self._window_size)
            except UserError as error:
                if not self._systemd.is_service:
                    raise
                self._wait_for_screen(Fault("display-no-screen", str(error)))
            else:
                with closing(window):
                    self._draw_in(window)
                    is_closed = window.has_exit and not self._systemd.is_service

    def _wait_for_screen(self, fault: Fault) -> None:
        self._listen(time.monotonic())
        self._review(time.monotonic(), None, [fault])
        self._systemd.ready()
        time.sleep(_RETRY_SECONDS)

    def _draw_in(self, window: Window) -> None:
        """Until it is closed, or no longer fits the screens."""
        floor = Painter(self._watcher.site, dark_until=time.monotonic() + _FIRST_SCENE_SECONDS)
        desktop, notice = desktop_size(window), FaultNotice(floor.renderer)
        guard: FlashGuard | None = None
        blend, self._layout = EdgeBlend(), self._projectors.layout(self._watcher.site, self._dark)
        self._keys.listen_to(window)
        self._pairing.listen_to(window)
        logger.info("drawing at %d x %d", *window.get_framebuffer_size())
        for now in screen_frames(window, self._count_frame):
            self._keys.poll()
            size, (scene, places) = window.get_framebuffer_size(), self._listen(now)
            if now - self._health.t >= _REVIEW_SECONDS:
                self._review(now, size, [])
                if not self._window_size and desktop_size(window) != desktop:
                    return
            if self._systemd.is_stopped():
                return
            site = self._layout.site
            guide = self._guide if now - self._guided_at < _GUIDE_SECONDS else None
            if self._watcher.site:
                floor.move_to(site)
            if scene:
                floor.show(scene)
                self._sound.follow(scene, is_silent=bool(guide))
            if places:
                floor.move(places)
            if self._layout.is_blank:
                continue
            pictures = projections(site, size)
            if guide:
                draw_guide(floor.renderer, guide, site, pictures, size[1])
            if code := None if guide else self._pairing.draw_list(site, now):
                floor.renderer.draw(code, pictures, size[1])
            elif not guide or guide.has_pattern:
                floor.draw(now, pictures, size[1], has_signs=not (guide or notice.is_break))
            notice.step(
                None if guide or code or floor.is_dark(now) else self._worst_fault(now), now
            )
            notice.draw(
                page_for_words(pictures), size[1], self._choices.language or site.display.language
            )
            if not (guard and guard.suits(size, pictures)):
                guard = FlashGuard(size, pictures)
            guard.limit(now)
            if not guide or guide.has_pattern:  # a mark is one projector's alone
                blend.draw(pictures, site.display.gamma, size[1])

    def _count_frame(self) -> None:
        self._frames += 1
        self._systemd.completed()

    def _listen(self, now: float) -> tuple[Scene | None, Places | None]:
        messages = self._engine.newest()
        self._pairing.follow(messages, now)
        if "faults" in messages:
            self._engine_faults, self._heard_at = messages["faults"], now
        self._dark = messages.get("dark", self._dark)
        if "guide" in messages:
            self._guide, self._guided_at = messages["guide"], now
        if "scene" in messages:
            self._choices = messages["scene"].choices
        return messages.get("scene"), messages.get("places")

    def _worst_fault(self, now: float) -> Fault | None:
        is_heard = now - self._heard_at < _ENGINE_SILENCE_SECONDS
        engines = self._engine_faults if is_heard else [Fault("engine-down")]
        faults = worst_first([*self._health.faults, *engines])
        return next((fault for fault in faults if Shown.FLOOR in fault.advice.shown), None)

    def _review(self, now: float, size: tuple[int, int] | None, faults: list[Fault]) -> None:
        site = self._watcher.poll()
        silence = self._sound.review(site.display if site else None)
        is_guided = now - self._guided_at < _GUIDE_SECONDS  # a projector may still be warming up
        layout = self._layout = self._projectors.layout(site, () if is_guided else self._dark)
        faults = faults + self._watcher.faults + silence + layout.faults
        rate = round((self._frames - self._health.frames) / (now - self._health.t), 1)
        dated = self._fault_log.update(faults, now)
        screen = size and layout.screen(size)
        self._health = DisplayHealth(
            now, self._frames, rate, screen, dated, layout.places, layout.unlit
        )
        self._engine.report(self._health)
