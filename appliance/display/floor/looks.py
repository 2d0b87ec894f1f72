"""The children's pictures and colours, and the fonts of icons. The panel shows the same ones."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from appliance.display.floor import palette
from appliance.model.scene import LOOKS, Team

ICON_FAMILIES = {"fa": "fontawesome6-solid", "md": "materialdesignicons6"}
ROUNDED_FONT = "font-fredoka-one", "FredokaOne-Regular.ttf"

# The children's own pictures, in the order in which they are handed out. Each is one solid patch,
# since fine lines flicker as they move, and none is a name that a child could be teased with.
PICTURES = (
    "md:duck", "fa:fish", "md:rabbit", "fa:dog", "md:dolphin", "fa:cat", "md:bird", "md:elephant",
    "md:unicorn-variant", "md:shark", "fa:rocket", "md:butterfly", "fa:horse", "fa:frog",
    "md:kangaroo", "fa:crown", "fa:car-side", "fa:apple-whole", "fa:plane", "fa:dragon", "md:bat",
    "fa:sailboat", "fa:ice-cream", "fa:tree", "fa:umbrella", "md:mushroom", "fa:ghost", "fa:bell",
    "md:lightning-bolt", "fa:truck",
)  # fmt: skip


def colour_of(look: int, team: Team | None = None) -> palette.Colour:
    """A picture that is handed out again, in a very large group, comes in another colour."""
    if team:
        return palette.TEAMS[team]
    return palette.PLAYERS[(look + look // LOOKS) % len(palette.PLAYERS)]


@cache
def packaged_file(package: str, pattern: str) -> str:
    """Without importing the package, which for the icons would need Qt."""
    return next(
        str(one.locate()) for one in distribution(package).files or () if one.match(pattern)
    )


def icon_font_file(family: str) -> str:
    return packaged_file("qtawesome", f"{ICON_FAMILIES[family]}-webfont-*.ttf")


@cache
def icon_letters(family: str) -> dict[str, str]:
    """By the icons' names."""
    codes = Path(packaged_file("qtawesome", f"{ICON_FAMILIES[family]}-webfont-charmap-*.json"))
    return {name: chr(int(code, 16)) for name, code in json.loads(codes.read_text()).items()}
