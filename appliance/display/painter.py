"""The picture for a site: the floor by day, and the dark after closing."""

import math
from collections.abc import Sequence

from appliance.display.floor.easing import Debounce, smooth
from appliance.display.floor.picture import FloorPicture
from appliance.display.gl.projection import Projection
from appliance.display.gl.renderer import FloorRenderer
from appliance.model.scene import Choices, Places, Scene
from appliance.site.schema import Site

_DUSK_SECONDS, _DAWN_SECONDS = 1.5, 0.5
_CLOSED_SILENCE_SECONDS = 60.0  # an engine that restarts at night does not light the floor


class Painter:
    """Draws the floor's picture, and fades it out and in at closing and opening."""

    def __init__(self, site: Site | None, dark_until: float = -math.inf) -> None:
        """It is dark until then, unless a scene says sooner that the playground is open."""
        self._floor, self.renderer = site and FloorPicture(site), FloorRenderer()
        self._site, self._choices = site, Choices()
        self._scene: Scene | None = None
        self._dark_until, self._drawn_at = dark_until, -math.inf
        self._is_dark, self._daylight = Debounce(False), 0.0

    def move_to(self, site: Site) -> None:
        if site != self._site:
            self._site = site
            self._floor = FloorPicture(self._as_chosen(site))
            if self._scene:
                self._floor.show(self._scene)

    def show(self, scene: Scene) -> None:
        is_closed, self._scene = scene.phase == "closed", scene
        self._dark_until = scene.t + _CLOSED_SILENCE_SECONDS if is_closed else -math.inf
        is_new, self._choices = scene.choices != self._choices, scene.choices
        if self._floor and self._site:
            if is_new:
                self._floor.restyle(self._as_chosen(self._site))
            self._floor.show(scene)

    def _as_chosen(self, site: Site) -> Site:
        return site.model_copy(update={"display": site.display.as_chosen(self._choices)})

    def move(self, places: Places) -> None:
        if self._floor:
            self._floor.move(places)

    def is_dark(self, now: float) -> bool:
        return now < self._dark_until

    def draw(
        self, now: float, pictures: Sequence[Projection], height: int, has_signs: bool = True
    ) -> None:
        seconds = -_DUSK_SECONDS if self._is_dark.follow(self.is_dark(now), now) else _DAWN_SECONDS
        change, self._drawn_at = (now - self._drawn_at) / seconds, now
        self._daylight = min(max(self._daylight + change, 0.0), 1.0)
        if self._floor:
            draw_list = self._floor.draw_list(now, smooth(self._daylight), has_signs)
            self.renderer.draw(draw_list, pictures, height)
