"""The demo's play through perception and the engine, drawn as the display service draws it."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from appliance.display.floor import palette
from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import projections
from appliance.display.painter import Painter
from appliance.display.screen import grab
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.simulation.playground import Playground, commissioned_tracker
from appliance.site.game import GameSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.writer import GameLog
from appliance.system.clock import VirtualClock
from tests.support.display.flashes import new_edge
from tests.support.display.studio import luminance, site_with

LIT = palette.luminance(palette.TINT) + 0.02
RATE = 60


class Footage:
    """What the engine sent to the display, and where the bodies were at each scene."""

    def __init__(self, players, mode, seed, seconds, **game):
        site = REFERENCE_SITE.model_copy(update={"game": GameSettings(mode=mode, **game)})
        self._crowd, rig = Playground(site, seed, players).populate()
        self.messages, self.bodies = [], {}
        inputs = Inputs(commissioned_tracker(rig), self, clock := VirtualClock(), is_demo=True)
        self._rig, self._clock = rig, clock
        with TemporaryDirectory() as logs, closing(GameLog(Path(logs), site, "simulation")) as log:
            Engine(site, seed, inputs, self, log).run(lambda played: played >= seconds)
        del self._crowd, self._rig, self._clock

    def frames_until(self, deadline):
        for frame in self._rig.frames_until(deadline):
            self._clock.sleep_until(frame.t)
            yield frame

    def poll(self):
        """The display is here from the start."""

    def wants(self, topic):
        return topic in ("scene", "places")

    def publish(self, topic, message):
        self.messages.append((topic, message))
        if topic == "scene":
            self.bodies[message.t] = self._crowd.at(message.t)
            self._crowd.watch(message)

    @property
    def scenes(self):
        return [message for topic, message in self.messages if topic == "scene"]

    def drawn(self, window, start, end, **settings):
        """Yields the time of each picture, and its guard, which has not yet acted on it."""
        window.switch_to()
        site, size = site_with(**{"delay": 0.1, **settings}), window.get_framebuffer_size()
        pictures, painter = projections(site, size), Painter(site)
        guard, due = FlashGuard(size, pictures), self.messages[::-1]
        for now in np.arange(round(start * RATE), round(end * RATE) + 1) / RATE:
            while due and due[-1][1].t <= now:
                topic, message = due.pop()
                (painter.show if topic == "scene" else painter.move)(message)
            window.clear()
            painter.draw(now, pictures, size[1])
            yield now, guard

    def frame(self, window, t, **settings):
        for now, guard in self.drawn(window, max(t - 1.5, 0), t, **settings):
            guard.limit(now)
        return grab(window)


class Veiling(NamedTuple):
    share: float  # of the shapes' pixels, whose luminance the guard changes by over a tenth
    edge: int  # the largest step that it makes inside a shape, of 255
    frames: float  # the share in which it changes anything


def veiling(window, drawn, every=4):
    """The tint does not count as lit, which would flatter the share."""
    changed = lit = edge = touched = 0
    for frame, (now, guard) in enumerate(drawn):
        wanted = None if frame % every else grab(window)
        guard.limit(now)
        if wanted is None:
            continue
        level, shown = luminance(wanted), grab(window)
        lit += np.count_nonzero(level > LIT)
        if not np.array_equal(wanted, shown):
            changed += np.count_nonzero(np.abs(luminance(shown) - level) > 0.1 * level)
            edge, touched = max(edge, new_edge(wanted, shown)), touched + 1
    return Veiling(changed / lit, edge, touched * every / frame)
