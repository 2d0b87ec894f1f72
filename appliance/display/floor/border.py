"""The field's edge. It shows the pace, and burns down through a timed round."""

from itertools import pairwise

from appliance.display.floor import palette
from appliance.display.floor.draw_list import Sketch
from appliance.site.schema import PlayField

_DASHES_A_SECOND = 1.2


def draw_border(sketch: Sketch, field: PlayField, pace: float, time_left: float, t: float) -> None:
    """`time_left` is a share of the round, and 0 outside one."""
    width, depth = field.size
    fuse = time_left * 2 * (width + depth)
    for start, end in pairwise([0, depth * 1j, width + depth * 1j, width, 0]):
        burnt_to = start + (end - start) * min(max(fuse / abs(end - start), 0.0), 1.0)
        fuse -= abs(end - start)
        if burnt_to != end:
            sketch.line((burnt_to, end), 0.07, palette.BLUE, 0.9)
        if burnt_to != start:
            sketch.line((start, burnt_to), 0.11, palette.GOLD, min(time_left * 100, 1.0))
        sketch.line((start, end), 0.16, palette.PINK, pace, run=t * _DASHES_A_SECOND)
