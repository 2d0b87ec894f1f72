"""Where simulated players head in the games with a score. They go by what the floor shows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from appliance.model.scene import Circle, Scene, Shape, honeycomb

HEED = 0.95  # the chance that a skilled painter looks out for the others, at each choice

_JOG = 1.6  # m/s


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
    top_speed: float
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
    """At a jog, toward floor that is not yet theirs, and where their circle will touch no other."""
    scene, me, here = choice.scene, choice.me, choice.here
    if not (tiles := scene.tiles):
        return None
    places = np.array(honeycomb(tiles.area, tiles.size))
    wanted = places[np.array([colour != me.team for colour in tiles.colours])]
    is_outside = not tiles.area.contains(here.real, here.imag)
    ways = np.exp(1j * (np.arange(10) + choice.rng.random()) * np.pi / 5)
    velocities = np.r_[ways * min(0.6 * choice.top_speed, _JOG), 0]
    gains = (np.exp(-np.abs(here + 0.7 * velocities[:, None] - wanted) / 0.4)).sum(axis=1)
    gains += 0.5 * (velocities * complex(me.vx, -me.vy)).real - 0.5 * (velocities == 0)
    gains -= 0.5 * np.abs(here + 0.5 * velocities - places.mean()) * is_outside
    others = [one for one in scene.circles if one is not me]
    gaps = np.array([_at(one) - here for one in others])
    closing = np.array([complex(one.vx, one.vy) for one in others]) - velocities[:, None]
    reaches = [me.radius + one.radius + 0.15 for one in others]
    gains -= [5 * (not tiles.area.contains(at.real, at.imag)) for at in here + 0.5 * velocities]
    is_looking = choice.rng.random() < HEED * (0.65 + 0.35 * choice.skill)
    for ahead in (0.3, 0.6) if is_looking else ():
        gains -= 15 * np.maximum(reaches - np.abs(gaps + ahead * closing), 0).sum(axis=1)
    best = velocities[gains.argmax()]
    return Aim(here + best, abs(best) / choice.top_speed)


def _ball(choice: Choice) -> Aim | None:
    """Round behind their own ball, and through it toward the goal."""
    scene, me, here = choice.scene, choice.me, choice.here
    ball = next((one for one in scene.shapes if one.owner == me.look), None)
    goals = [_at(one) for one in scene.shapes if one.kind == "box" and one.colour == me.team]
    if not (ball and goals):
        return None
    at, reach = _at(ball), ball.size + me.radius
    way = (goals[0] - at) / (abs(goals[0] - at) + 1e-9)
    offset = (here - at) / way
    if offset.real < -abs(offset.imag) * (1 + 2 * choice.skill):
        return Aim(at - 0.5 * reach * way, 0.6)
    side = 1j * np.sign(offset.imag) * (offset.real > -0.6 * reach)
    return Aim(at + reach * way * (1.4 * side - 1.3), 0.6)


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
