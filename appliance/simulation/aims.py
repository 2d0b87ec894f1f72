"""Where simulated players head in the games with a score. They go by what the floor shows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from appliance.model.scene import Circle, Scene, Shape, honeycomb

_CHASERS = 2  # of each team go for a ball, and the others hang back


class Aim(NamedTuple):
    at: complex
    pace: float  # as a share of their top speed
    stops: bool = False  # there, rather than running through


class Choice(NamedTuple):
    """What a player has to go by."""

    scene: Scene
    me: Circle
    here: complex
    before: Aim | None
    skill: float  # 0 to 1
    rng: np.random.Generator


def aim_of(choice: Choice) -> Aim | None:
    """None for someone who has nothing to go for, and wanders."""
    return _BY_MODE.get(choice.scene.mode, _fetch)(choice)


def _at(thing: Shape | Circle) -> complex:
    return complex(thing.x, thing.y)


def _fetch(choice: Choice) -> Aim | None:
    """Also for a game that they do not know: their own shape, or else the nearest bright one."""
    shapes = choice.scene.shapes
    own = [one for one in shapes if one.owner == choice.me.look]
    free = [one for one in shapes if one.is_bright and one.owner is None and one.kind != "text"]
    places = sorted(map(_at, own or free), key=lambda at: abs(at - choice.here))
    return Aim(places[0], 0.6) if places else Aim(choice.here, 0.0)


def _paint(choice: Choice) -> Aim | None:
    """To a patch a few steps away that is not yet theirs."""
    if not (tiles := choice.scene.tiles):
        return None
    if choice.before and abs(choice.before.at - choice.here) > 0.6 and choice.rng.random() > 0.05:
        return choice.before
    places = np.array(honeycomb(tiles.area, tiles.size))
    is_theirs = np.array([colour == choice.me.team for colour in tiles.colours])
    tried = choice.rng.integers(len(places), size=2 + round(6 * choice.skill))
    gains = ((np.abs(places[tried, None] - places) < 0.8) & ~is_theirs).sum(axis=1)
    return Aim(places[tried[(gains - 2 * np.abs(places[tried] - choice.here)).argmax()]], 0.6)


def _ball(choice: Choice) -> Aim | None:
    """Round behind the nearest ball, and through it toward the goal."""
    scene, me, here = choice.scene, choice.me, choice.here
    balls = [one for one in scene.shapes if one.kind == "disc"]
    goals = [_at(one) for one in scene.shapes if one.kind == "box" and one.colour == me.team]
    if not (balls and goals):
        return None
    ball = min(balls, key=lambda one: abs(_at(one) - here))
    at, reach = _at(ball), ball.size + me.radius
    mates = [one for one in scene.circles if one.team == me.team and one is not me]
    if sum(abs(_at(one) - at) < abs(here - at) for one in mates) >= _CHASERS:
        return None
    way = (goals[0] - at) / (abs(goals[0] - at) + 1e-9)
    offset = (here - at) / way
    if offset.real < -abs(offset.imag) * 2 * choice.skill:
        return Aim(at - 0.5 * reach * way, 0.8)
    side = 1j * np.sign(offset.imag) * (offset.real > -0.5 * reach)
    return Aim(at + reach * way * (1.2 * side - 0.9), 0.7)


def _islands(choice: Choice) -> Aim | None:
    """To the nearest island with room. Whoever came last to a full one gives way, in the end."""
    scene, here = choice.scene, choice.here
    islands = [one for one in scene.shapes if one.kind == "disc" and not one.is_bright]
    dots = [_at(one) for one in scene.shapes if one.is_bright and one.kind != "ring"]
    others = [_at(one) for one in scene.circles if one is not choice.me]

    def has_room(island: Shape) -> bool:
        within = min(abs(here - _at(island)), island.size + 0.2)
        ahead = sum(abs(at - _at(island)) < within for at in others)
        return ahead < sum(abs(at - _at(island)) < island.size for at in dots)

    if choice.before and choice.rng.random() > 0.3 + 0.5 * choice.skill:
        return choice.before
    island = min(filter(has_room, islands), key=lambda one: abs(_at(one) - here), default=None)
    if not island or abs(_at(island) - here) < island.size - 0.15:
        return Aim(here, 0.0)
    return Aim(_at(island), 0.5, stops=True)


def _statues(choice: Choice) -> Aim | None:
    """They take a moment to notice the silence, and the less skilled sometimes wobble."""
    if choice.scene.has_music or (not choice.before and choice.rng.random() < 0.4):
        return None
    is_wobbling = choice.rng.random() < 0.04 * (1 - choice.skill)
    return Aim(choice.here + complex(*choice.rng.normal(size=2)), 0.5 * is_wobbling)


_BY_MODE: dict[str, Callable[[Choice], Aim | None]] = {
    "paint": _paint,
    "ball": _ball,
    "islands": _islands,
    "statues": _statues,
}
