"""What a game can draw. Places are complex numbers, and sizes are in metres.

A shape lies under the players, in a shade that cannot flash. A `bright` one lies over them. One
with an `owner` bears that player's picture, and a trail leads to it from their circle.
"""

from appliance.game.scored.player import Contestant
from appliance.model.scene import Colour, Shape


def ground(colour: Colour) -> Shape:
    """The whole floor."""
    return Shape("ground", 0.0, 0.0, 0.0, colour)


def box(at: complex, width: float, depth: float, colour: Colour, bright: bool = False) -> Shape:
    return Shape("box", at.real, at.imag, 0.0, colour, bright, extent=(width, depth))


def disc(
    at: complex,
    radius: float,
    colour: Colour,
    bright: bool = False,
    owner: Contestant | None = None,
) -> Shape:
    look = owner.person.look if owner else None
    return Shape("disc", at.real, at.imag, radius, colour, bright, owner=look)


def ring(
    at: complex, radius: float, colour: Colour, bright: bool = False, share: float = 1.0
) -> Shape:
    return Shape("ring", at.real, at.imag, radius, colour, bright, share=share)


def line(start: complex, end: complex, width: float, colour: Colour, bright: bool = False) -> Shape:
    way = end - start
    return Shape("line", start.real, start.imag, width, colour, bright, extent=(way.real, way.imag))


def icon(
    at: complex,
    height: float,
    name: str,
    colour: Colour,
    bright: bool = False,
    owner: Contestant | None = None,
) -> Shape:
    look = owner.person.look if owner else None
    return Shape("icon", at.real, at.imag, height, colour, bright, name, owner=look)


def text(at: complex, height: float, words: str, colour: Colour, bright: bool = True) -> Shape:
    return Shape("text", at.real, at.imag, height, colour, bright, words)
