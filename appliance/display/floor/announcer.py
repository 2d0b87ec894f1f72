"""Which sign, number and word the stage shows now, and how they give way to each other."""

import math

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import Debounce, Fades
from appliance.display.floor.rests import rest_words
from appliance.display.floor.scoreboard import draw_score
from appliance.display.floor.signs import (
    LINE,
    Sign,
    draw_clock,
    draw_number,
    draw_sign,
    middle_number,
)
from appliance.display.languages import N_
from appliance.model.modes import mode_title
from appliance.model.scene import Phase, Scene, Score, Turn

_GO_SECONDS, _MODE_SECONDS = 0.9, 2.5

_Banner = tuple[str, complex, float, str]  # its words, place, height and a lesson's minutes


class Announcer:
    def __init__(self, is_calm: bool) -> None:
        self.is_calm = is_calm
        self._before: Scene | None = None
        self._sign: Debounce[Sign | None] = Debounce(None)
        self._signs: Fades[Sign] = Fades(0.25)
        self._counters: Fades[str] = Fades(0.2)
        self._number = 0
        self._clock: tuple[int, Turn | None] = 0, None
        self._numbers = Debounce(self._number)
        self._clocks = Debounce[tuple[int, Turn | None]](self._clock)
        self._score = Score((0,))
        self._scores = Debounce(self._score)
        self._banners: Fades[_Banner] = Fades(0.3)
        self._banner: _Banner | None = None
        self._banner_until = -math.inf
        self._timers: dict[Phase, tuple[float, float]] = {}  # seconds left, and in all

    def show(self, scene: Scene) -> None:
        before, self._before = self._before or scene, scene
        if (scene.mode, scene.rest) != (before.mode, before.rest):
            self._timers.clear()  # its rounds and breaks have other lengths
        if scene.seconds_left is not None:
            left, whole = self._timers.get(scene.phase, (-1.0, 0.0))
            whole = scene.seconds_left if scene.seconds_left > left else whole
            self._timers[scene.phase] = scene.seconds_left, whole
        if scene.phase in ("idle", "countdown", "resting"):  # they name the mode themselves
            self._banner = None
        elif scene.rest and scene.rest != before.rest and scene.phase == "paused":
            headline, caption, values = rest_words(scene.rest, None)
            words = caption if scene.rest.kind == "next" else headline
            self._banner = words, -2.45j, 0.3, values.get("minutes", "")
            self._banner_until = scene.t + _MODE_SECONDS
        elif scene.mode != before.mode:
            self._banner = mode_title(scene.mode), -2.45j if scene.pause_cause else -2.0j, 0.3, ""
            self._banner_until = scene.t + _MODE_SECONDS
        elif (before.phase, scene.phase) == ("countdown", "playing"):
            self._banner, self._banner_until = (N_("Go!"), 0, 1.2, ""), scene.t + _GO_SECONDS

    def share_left(self, phase: Phase) -> float:
        """The share of that phase's time that was left in its last scene."""
        left, whole = self._timers.get(phase, (0.0, 0.0))
        return left / whole if whole > 0 else 0.0

    def draw(self, stage: DrawList, scene: Scene | None, now: float, elapsed: float) -> None:
        """With no scene, all fades away."""
        wanted = banner = None
        counters = []
        if scene:
            wanted = Sign.of(scene)
            banner = self._banner if now < self._banner_until else None
            if number := middle_number(scene.phase, scene.seconds_left):
                self._number = self._numbers.follow(number, now)
                counters.append("number")
            if scene.phase == "playing" and scene.seconds_left:
                self._clock = self._clocks.follow((math.ceil(scene.seconds_left), scene.turn), now)
                counters.append("clock")
            if scene.phase == "playing" and scene.score:
                self._score = self._scores.follow(scene.score, now)
                counters.append("score")
        for sign, opacity in self._signs.alone(self._sign.follow(wanted, now), elapsed):
            share = self.share_left(sign.phase)
            draw_sign(stage.part(opacity=opacity), sign, now, share, self.is_calm)
        for counter, opacity in self._counters.toward(counters, elapsed):
            if counter == "number":
                draw_number(stage.part(opacity=opacity), self._number)
            elif counter == "score":
                draw_score(stage.part(opacity=opacity), self._score.points, self._score.progress)
            else:
                draw_clock(stage.part(opacity=opacity), *self._clock)
        for (words, at, height, minutes), opacity in self._banners.alone(banner, elapsed):
            stage.words(
                words,
                at,
                height,
                palette.GOLD,
                opacity,
                LINE,
                **({"minutes": minutes} if minutes else {}),
            )
