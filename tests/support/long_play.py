"""The real engine and its log on a virtual clock, with visitors in place of perception."""

import time
from collections import Counter
from types import SimpleNamespace

from appliance.model.headings import Gyroscopes
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.site.schema import REFERENCE_SITE, LogSettings
from appliance.storage.game_log.reader import EVENTS, TRACKS, logged_games
from appliance.storage.game_log.writer import GameLog
from appliance.system.clock import VirtualClock

SITE = REFERENCE_SITE.model_copy(update={"log": LogSettings(tracks=True, keep_megabytes=10_000)})

_TICKS_AHEAD = 400


class CountedLog(GameLog):
    """A virtual clock outruns any disk, so the harness waits for the writer, as no engine does."""

    def __init__(self, folder):
        super().__init__(folder, SITE, "recording")
        self.expected, self._is_counting = Counter(), False

    def add(self, scene, events, seed):
        for event in events:
            self._is_counting |= event.kind == "game_started"
            self.expected[event.kind] += self._is_counting
            self._is_counting &= event.kind != "game_ended"
        self.expected[TRACKS] += len(scene.circles)
        super().add(scene, events, seed)

    def catch_up(self):
        while self._queue.qsize():
            time.sleep(0.001)

    def read_back(self):
        """The rows of tracks, and of each kind of event."""
        found = Counter()
        for game in logged_games(self.folder):
            found.update(row["kind"] for row in game.rows(EVENTS))
            found[TRACKS] += sum(1 for _ in game.rows(TRACKS))
        return found


class LongPlay:
    def __init__(self, ticks, log, start=0.0):
        self._ticks, self._log = ticks, log
        self.tick = self.scene = None
        (clock := VirtualClock()).sleep_until(start)
        inputs = Inputs(
            SimpleNamespace(tracks=lambda _: self.tick.tracks),
            SimpleNamespace(frames_until=lambda _: ()),
            clock,
            Gyroscopes(lambda t: self.tick.samples(t)),
        )
        self.engine = Engine(SITE, 0, inputs, self, log)

    def poll(self):
        """It is the engine's only subscriber."""

    def wants(self, topic):
        return topic == "scene"

    def publish(self, topic, message):
        if topic == "scene":
            self.scene = message

    def play(self, count, after_tick):
        """`after_tick` is given the scene, and the processor's seconds in the engine's thread."""
        left, began = iter(range(count - 1, -1, -1)), 0.0

        def prepare():
            nonlocal began
            self.tick = next(self._ticks)
            if self.tick.order:
                self.engine.handle(self.tick.order)
            began = time.thread_time()

        def is_done(_):
            after_tick(self.scene, time.thread_time() - began)
            if (remaining := next(left)) % _TICKS_AHEAD == 0:
                self._log.catch_up()
            if remaining:
                prepare()
            return not remaining

        prepare()
        self.engine.run(is_done)
