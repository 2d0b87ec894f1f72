"""Colours, in sRGB from 0 to 1. None is near saturated red, for which flashing is more harmful."""

from functools import cache

from appliance.model import scene

Colour = tuple[float, float, float]

WEIGHTS = 0.2126, 0.7152, 0.0722  # of linear red, green and blue, in a luminance

BLACK: Colour = (0.0, 0.0, 0.0)
WHITE: Colour = (1.0, 1.0, 1.0)
SKY: Colour = (0.45, 0.82, 1.0)
BLUE: Colour = (0.25, 0.55, 1.0)
ICE: Colour = (0.86, 0.95, 1.0)
MINT: Colour = (0.3, 1.0, 0.6)
LIME: Colour = (0.78, 1.0, 0.25)
GOLD: Colour = (1.0, 0.85, 0.25)
ORANGE: Colour = (1.0, 0.6, 0.14)
PINK: Colour = (1.0, 0.5, 0.8)
VIOLET: Colour = (0.74, 0.56, 1.0)

FESTIVE = (GOLD, PINK, MINT, VIOLET, SKY)

# A change of luminance under 0.1 is no flash. So during play the floor has a grey tint, and
# what moves stays within one step of it. On black, only the darkest colours would.
_TINT, _STEP = 0.15, 0.082


def mixed(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (a + share * (b - a) for a, b in zip(one, other, strict=True))
    return red, green, blue


def linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def luminance(colour: Colour) -> float:
    """WCAG's relative luminance."""
    return sum(weight * linear(part) for weight, part in zip(WEIGHTS, colour, strict=True))


@cache
def toned(colour: Colour, steps: float) -> Colour:
    """Darker or paler, so that it is so many steps above the tint."""
    wanted = _TINT + steps * _STEP
    low, high = (BLACK, colour) if luminance(colour) > wanted else (colour, WHITE)
    for _ in range(12):
        middle = mixed(low, high, 0.5)
        low, high = (middle, high) if luminance(middle) < wanted else (low, middle)
    return low


TINT = toned((0.88, 0.92, 1.0), 0)
# The children's own. Orange and yellow are kept for the tagger. None is quite pure, or a blend of
# two, as at an edge, would be darker than the tint.
_HUES = (0.16, 0.44, 1), (0.3, 1, 0.24), (1, 0.3, 0.8), (0.14, 0.82, 1), (0.6, 0.3, 1)
PLAYERS = tuple(toned(hue, 1) for hue in _HUES)
FLAME = toned((1.0, 0.53, 0.14), 1)  # any redder would be saturated

# The colours that a game with a score can name.
BRIGHT: dict[scene.Colour, Colour] = {
    "blue": BLUE,
    "orange": ORANGE,
    "green": MINT,
    "pink": PINK,
    "purple": VIOLET,
    "cyan": SKY,
    "yellow": GOLD,
    "white": WHITE,
    "grey": (0.7, 0.7, 0.7),
}
TEAMS: dict[scene.Team, Colour] = {"blue": PLAYERS[0], "orange": FLAME}
# What lies under the circles is paler and darker than they are, so that they show on it.
_DEEP: dict[scene.Colour, Colour] = {**BRIGHT, "orange": (1.0, 0.5, 0.2)}  # or it would be olive
UNDERFOOT = {name: toned(colour, 0.6) for name, colour in _DEEP.items()}
GROUNDS = {name: toned(mixed(colour, WHITE, 0.2), 0) for name, colour in _DEEP.items()}
GROUNDS["grey"] = TINT
