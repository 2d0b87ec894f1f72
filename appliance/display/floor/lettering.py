"""Words as pictures, in the fonts that are installed with tagfloor."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from appliance.display.floor.looks import ROUNDED_FONT, packaged_file

CAPITAL = 80  # pixels

_PLAIN = "font-roboto", "Roboto-Bold.ttf"  # for a name in letters that the rounded font lacks


@lru_cache(1024)
def width_of(text: str) -> float:
    """In heights of a capital."""
    return _font_for(text).getlength(text) / CAPITAL


def wrapped(text: str, width: float) -> list[str]:
    """As lines, each at most so many capitals' heights wide unless it is one word."""
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def written(text: str, margin: int) -> NDArray[np.uint8]:
    """White on black, with the capitals in the middle."""
    size = round(width_of(text) * CAPITAL) + 2 * margin, round(1.8 * CAPITAL) + 2 * margin
    page, baseline = Image.new("L", size), (size[1] + CAPITAL) / 2
    ImageDraw.Draw(page).text((margin, baseline), text, 255, _font_for(text), anchor="ls")
    return np.asarray(page)


def _font_for(text: str) -> ImageFont.FreeTypeFont:
    is_western = all(letter <= "ÿ" or letter in "œŒ\u2019" for letter in text)
    return _font(*(ROUNDED_FONT if is_western else _PLAIN))


@cache
def _font(package: str, name: str) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(packaged_file(package, name), 1000)
    return font.font_variant(size=1000 * CAPITAL / -font.getbbox("H", anchor="ls")[1])
