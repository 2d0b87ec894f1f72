"""The words in a draw list, as upright boxes on the floor."""

import math
from typing import NamedTuple

from appliance.display.floor.draw_list import Shape
from appliance.display.floor.lettering import width_of


class Word(NamedTuple):
    text: str
    place: complex
    half: complex  # of its width and its capitals' height

    def gap_to(self, place):
        offset = place - self.place
        across, up = abs(offset.real) - self.half.real, abs(offset.imag) - self.half.imag
        return math.hypot(max(across, 0), max(up, 0))

    def overlaps(self, other):
        return self._replace(half=self.half + other.half).gap_to(other.place) == 0

    def lies_within(self, other):
        return other.gap_to(self.place + self.half) == other.gap_to(self.place - self.half) == 0


def words_in(draw_list):
    return [
        Word(text, complex(x, y), complex(half * width_of(text), half))
        for (_, shape, text), rows in draw_list.batches.items()
        for x, y, half, *_ in rows
        if shape == Shape.WORDS
    ]
