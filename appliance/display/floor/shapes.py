"""A game's own shapes and tiles, which fade in and out and glide from scene to scene."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList, Layer
from appliance.display.floor.easing import Fades, approach, smooth
from appliance.display.floor.looks import PICTURES, colour_of
from appliance.display.floor.motion import Sprite
from appliance.model.scene import LOOKS, Scene, Shape, Tiles, honeycomb

_STEP = 0.35  # metres from one scene to the next, beyond which it is another shape
_GLIDE_SECONDS, _CHANGE_SECONDS, _GROUND_SECONDS = 0.06, 0.12, 0.2
_STIRRING_SECONDS, _SETTLING_SECONDS, _CORE = 0.08, 0.4, 0.6
_LONGEST_LEAD = 0.1
_RING, _TRAIL = 0.08, 0.09  # their widths
_GROUT = 0.94  # of a tile's width is drawn


def _colour(shape: Shape) -> palette.Colour:
    return (palette.BRIGHT if shape.is_bright else palette.UNDERFOOT)[shape.colour]


@dataclass(eq=False)
class _Drawn:
    shape: Shape
    place: complex
    size: float
    share: float
    colour: palette.Colour
    velocity: complex = 0
    is_moving: bool = False
    stillness: float = 1.0

    @property
    def wanted(self) -> complex:
        return complex(self.shape.x, self.shape.y)

    def follow(self, shape: Shape, seconds: float) -> None:
        """One step alone is a hop, which is not drawn ahead."""
        step, self.shape = complex(shape.x, shape.y) - self.wanted, shape
        self.velocity = step / seconds if self.is_moving and seconds > 0 else 0
        self.is_moving = bool(step)


class ShapePainter:
    def __init__(self, delay: float, upright: complex) -> None:
        self._delay, self._upright, self._t = delay, upright, -math.inf
        self._shown: list[_Drawn] = []
        self._fades: Fades[_Drawn] = Fades(0.25)
        self.ground = palette.TINT

    def show(self, scene: Scene) -> None:
        """A shape is the one of the last scene that was of its kind, and there or nearest."""
        before = defaultdict(list)
        for drawn in self._shown:
            before[_kind(drawn.shape)].append(drawn)
        self._shown = []
        for shape in scene.shapes:
            at, alike = complex(shape.x, shape.y), before[_kind(shape)]
            old = alike[0] if alike and alike[0].wanted == at else None
            old = old or min(alike, key=lambda one: abs(one.wanted - at), default=None)
            if old and abs(old.wanted - at) <= _STEP:
                alike.remove(old)
                old.follow(shape, scene.t - self._t)
                self._shown.append(old)
            else:
                self._shown.append(_Drawn(shape, at, shape.size, shape.share, _colour(shape)))
        self._t = scene.t

    def draw(
        self, draw_list: DrawList, sprites: Sequence[Sprite], now: float, elapsed: float
    ) -> None:
        shown = [one for one in self._shown if one.shape.kind != "ground"]
        grounds = (one.shape.colour for one in self._shown if one.shape.kind == "ground")
        ground = palette.GROUNDS[next(grounds, "grey")]
        self.ground = palette.mixed(self.ground, ground, approach(elapsed, _GROUND_SECONDS))
        lead = self._delay + min(now - self._t, _LONGEST_LEAD)
        glide, change = approach(elapsed, _GLIDE_SECONDS), approach(elapsed, _CHANGE_SECONDS)
        by_look = {one.look: one for one in sprites if one.helps is None}
        for drawn, opacity in self._fades.toward(shown, elapsed):
            shape = drawn.shape
            drawn.place += glide * (drawn.wanted + drawn.velocity * lead - drawn.place)
            drawn.size += change * (shape.size - drawn.size)
            drawn.share += change * (shape.share - drawn.share)
            drawn.colour = palette.mixed(drawn.colour, _colour(shape), change)
            settling = elapsed / (-_STIRRING_SECONDS if drawn.is_moving else _SETTLING_SECONDS)
            drawn.stillness = min(max(drawn.stillness + settling, 0.0), 1.0)
            layer = Layer.THINGS if shape.is_bright else Layer.UNDERFOOT
            part = draw_list.part(drawn.place, opacity=opacity, layer=layer)
            toned = palette.toned(palette.BRIGHT[shape.colour], 1)
            if shape.owner is not None:
                owner = by_look.get(shape.owner)
                toned = colour_of(shape.owner, owner.team if owner else None)
                self._draw_owner(part, drawn, shape.owner, owner, toned)
            self._draw_shape(part, drawn, toned)

    def _draw_shape(self, draw_list: DrawList, drawn: _Drawn, toned: palette.Colour) -> None:
        shape, size, colour = drawn.shape, drawn.size, drawn.colour
        match shape.kind:
            case "box":
                draw_list.box(complex(*shape.extent), colour)
            case "disc" if shape.is_bright:  # as with a sun, only a small core may move
                rim = draw_list.part(opacity=1 - drawn.stillness, layer=Layer.TAGGERS)
                rim.disc(0, size, toned)
                draw_list.disc(0, size * (_CORE + (1 - _CORE) * smooth(drawn.stillness)), colour)
            case "disc":
                draw_list.disc(0, size, colour)
            case "ring":
                draw_list.arc(0, size, _RING, colour, share=drawn.share + 0.002 * shape.share)
            case "line":
                draw_list.line((0, complex(*shape.extent)), size, colour)
            case "icon":
                draw_list.part(axis=self._upright).icon(shape.name, 0, size, colour)
            case "text":
                draw_list.part(axis=self._upright).text(shape.name, 0, size, colour)

    def _draw_owner(
        self,
        draw_list: DrawList,
        drawn: _Drawn,
        look: int,
        owner: Sprite | None,
        colour: palette.Colour,
    ) -> None:
        """A trail from their circle, and their picture, which would flash if it moved."""
        layer = Layer.PICTURES if drawn.shape.is_bright else Layer.RUNNERS
        picture = draw_list.part(
            axis=self._upright, opacity=smooth(3 * drawn.stillness - 2), layer=layer
        )
        height = drawn.size * (1.5 if drawn.shape.kind == "disc" else 0.5)
        picture.icon(PICTURES[look % LOOKS], 0, height, palette.toned(colour, -0.8))
        if owner:
            trail = draw_list.part(opacity=owner.opacity, layer=Layer.UNDERFOOT)
            trail.line((0, owner.place - drawn.place), _TRAIL, colour)


def _kind(shape: Shape) -> tuple[str, str, bool]:
    return shape.kind, shape.name, shape.is_bright


class TilePainter:
    """A tile grows from its middle when it gets a colour."""

    def __init__(self) -> None:
        self._tiles: Tiles | None = None
        self._layout: object = None
        self._rows = self._wanted = np.zeros((0, 12))

    def draw(self, draw_list: DrawList, tiles: Tiles | None, elapsed: float) -> None:
        if tiles is not self._tiles:
            self._take(tiles)
        if len(self._rows):
            self._rows += approach(elapsed, _CHANGE_SECONDS) * (self._wanted - self._rows)
            draw_list.tiles(self._rows[self._rows[:, 2] > 0.01])

    def _take(self, tiles: Tiles | None) -> None:
        self._tiles = tiles
        if not tiles:
            self._wanted[:, 2] = 0
            return
        places = np.array(honeycomb(tiles.area, tiles.size))
        self._wanted = wanted = np.zeros((len(places), 12))
        wanted[:, 0], wanted[:, 1] = places.real, places.imag
        wanted[:, 2] = [_GROUT * tiles.size / 2 * bool(one) for one in tiles.colours]
        wanted[:, 4:7] = [palette.GROUNDS[one or "grey"] for one in tiles.colours]
        if (layout := (tiles.area, tiles.size)) != self._layout:
            self._layout, self._rows = layout, wanted * (np.arange(12) != 2)
