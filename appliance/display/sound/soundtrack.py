"""A game's sounds, from its scenes to the speakers."""

import math

from appliance.display.floor.signs import LAST_SECONDS, middle_number
from appliance.display.sound.speakers import Speakers
from appliance.display.sound.tones import Cue
from appliance.faults.table import Fault
from appliance.model.scene import Phase, Scene
from appliance.site.display import DisplaySettings

_SHORTEST_GAP = 0.3  # seconds between two of a kind
_STALE_SECONDS = 0.5  # a moment that is older when first seen has lost its sound
_BEAT_PACE = 0.3
_OF_PHASES: dict[Phase, Cue] = {
    "playing": "go",
    "round_over": "round_over",
    "closing": "closing",
}


class Cues:
    def __init__(self) -> None:
        self._before: Scene | None = None
        self._given_at: dict[Cue, float] = {}

    def of(self, scene: Scene, is_calm: bool) -> list[Cue]:
        """The sounds that this scene starts. Give it every scene, even while muted."""
        before, self._before = self._before or scene, scene
        if scene.phase == "closed":
            return []
        cues: list[Cue] = [
            moment.kind
            for moment in scene.moments
            if moment not in before.moments and scene.t - moment.t < _STALE_SECONDS
        ]
        if scene.pause_cause and scene.pause_cause != before.pause_cause:
            cues.append(scene.pause_cause)
        elif scene.phase == "round_over" != before.phase and scene.turn and scene.turn.is_beginning:
            cues.append("swap")
        elif scene.phase != before.phase and scene.phase in _OF_PHASES:
            cues.append(_OF_PHASES[scene.phase])
        is_announced = scene.rest and scene.rest != before.rest and scene.phase != "round_over"
        if (
            scene.mode != before.mode
            or is_announced
            or scene.choices.volume != before.choices.volume
        ):
            cues.append("mode")
        number = middle_number(scene.phase, scene.seconds_left)
        is_new = number != middle_number(before.phase, before.seconds_left)
        if is_new and number and number <= LAST_SECONDS:
            cues.append("count")
        is_hurried = scene.phase == "playing" and scene.pace > _BEAT_PACE and not is_calm
        if is_hurried and self._since("beat", scene.t) > 0.9 - 0.45 * scene.pace:
            cues.append("beat")
        due = [cue for cue in dict.fromkeys(cues) if self._since(cue, scene.t) >= _SHORTEST_GAP]
        self._given_at |= dict.fromkeys(due, scene.t)
        return due

    def _since(self, cue: Cue, t: float) -> float:
        return t - self._given_at.get(cue, -math.inf)


class Soundtrack:
    def __init__(self, owns_cards: bool) -> None:
        self._cues, self._speakers = Cues(), Speakers(owns_cards)
        self._settings: DisplaySettings | None = None

    def review(self, settings: DisplaySettings | None) -> list[Fault]:
        """It is silent until it has settings."""
        self._settings = settings
        return self._speakers.review(settings)

    def follow(self, scene: Scene, is_silent: bool = False) -> None:
        settings = self._settings and self._settings.as_chosen(scene.choices)
        for cue in self._cues.of(scene, bool(settings and settings.calm)):
            if settings and not is_silent:
                self._speakers.play(cue, settings)
        if settings:
            self._speakers.play_music(scene.has_music and not is_silent, settings)
