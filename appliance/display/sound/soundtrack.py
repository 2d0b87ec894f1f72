"""A game's sounds, from its scenes to the speakers."""

from appliance.display.sound.cues import Cues
from appliance.display.sound.speakers import Speakers
from appliance.faults.table import Fault
from appliance.model.scene import Scene
from appliance.site.display import DisplaySettings


class Soundtrack:
    def __init__(self, owns_cards: bool) -> None:
        self._cues, self._speakers = Cues(), Speakers(owns_cards)
        self._settings: DisplaySettings | None = None

    def review(self, settings: DisplaySettings | None) -> list[Fault]:
        """It is silent until it has settings."""
        self._settings = settings
        return self._speakers.review(settings)

    def follow(self, scene: Scene, is_silent: bool = False) -> None:
        settings = self._settings
        for cue in self._cues.of(scene, bool(settings and settings.calm)):
            if settings and not is_silent:
                self._speakers.play(cue, settings)
