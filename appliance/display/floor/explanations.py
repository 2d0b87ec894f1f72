"""Each game with a score in two moving pictures, for children who cannot read."""

import cmath
import math
from collections.abc import Callable
from functools import partial

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList, Layer
from appliance.display.floor.easing import smooth, swell
from appliance.display.floor.lettering import wrapped
from appliance.display.floor.looks import PICTURES
from appliance.display.languages import N_
from appliance.model.scene import TEAMS, Hint, Team

_SECONDS = 4.0
_Picture = Callable[[DrawList, float], None]


def draw_explanation(stage: DrawList, mode: str, hint: Hint | None, t: float) -> None:
    """It leaves the middle of the stage free. A game from another package gives a hint."""
    t %= _SECONDS
    pictures = _PICTURES.get(mode) or (_hinted(hint) if hint else ())
    for at, (words, draw) in zip((-2.1, 2.1), pictures, strict=False):
        panel = stage.part(at)
        panel.frame(2.3, 0.04, palette.BLACK, fill=1.0)
        panel.frame(2.3, 0.04, palette.MINT, fill=0.08)
        panel.words(words, -0.82j, 0.2, room=1.95)
        draw(panel.part(0.2j, layer=Layer.OVER_SIGNS), t)


def _during(t: float, start: float, end: float) -> float:
    return smooth((t - start) / (end - start))


def _looping(draw_list: DrawList, t: float) -> DrawList:
    return draw_list.part(opacity=swell(t, 0, _SECONDS, 0.3))


def _child(
    draw_list: DrawList, at: complex, look: int = 0, team: Team | None = None, radius: float = 0.27
) -> None:
    colour = palette.TEAMS[team] if team else palette.PLAYERS[look % len(palette.PLAYERS)]
    draw_list.disc(at, radius, colour, hexagon=team == TEAMS[1])
    draw_list.icon("pawn", at, 1.1 * radius, palette.toned(palette.WHITE, 4))


def _fetch(draw_list: DrawList, t: float) -> None:
    draw_list, taken = _looping(draw_list, t), _during(t, 2.1, 2.4)
    at, star = -0.65 - 0.3j + (0.95 + 0.42j) * _during(t, 0.6, 2.1), 0.58 + 0.25j
    draw_list.line((at, star), 0.07, palette.PLAYERS[0], 1 - taken)
    draw_list.disc(at, 0.3, palette.PLAYERS[0])
    draw_list.icon(PICTURES[0], at, 0.42, palette.WHITE)
    draw_list.icon("star", star, 0.85, palette.GOLD, 1 - taken)
    top = draw_list.part(layer=Layer.TOPMOST)
    top.icon(PICTURES[0], star, 0.42, palette.toned(palette.PLAYERS[0], -0.8), 1 - taken)
    top.icon("tick", -0.5 + 0.35j, 0.55, palette.MINT, taken)


def _pool(draw_list: DrawList, t: float) -> None:
    draw_list.icon("fa:trophy", 0.25j, 0.9, palette.GOLD, 0.4 + 0.6 * swell(t, 2.6, _SECONDS, 0.3))
    for step in range(5):
        at = 0.4 * step - 0.8 - 0.5j
        draw_list.icon("star", at, 0.36, palette.GOLD, 0.25)
        draw_list.icon("star", at, 0.36, palette.GOLD, swell(t, 0.4 + 0.45 * step, _SECONDS, 0.3))


def _paint(draw_list: DrawList, t: float) -> None:
    draw_list, run = _looping(draw_list, t), 1.4 * _during(t, 0.5, 3.0) - 0.7
    for row in range(5):
        for column in range(6 - row % 2):
            at = complex(0.33 * (column + row % 2 / 2) - 0.825, 0.29 * row - 0.58)
            team, way = TEAMS[row < 2], (1, -1)[row < 2]
            is_painted = (row != 2) * smooth((run - way * at.real) / 0.15 + 2)
            colour = palette.mixed((0.2, 0.2, 0.2), palette.GROUNDS[team], is_painted)
            draw_list.part(at, 1j).disc(0, 0.15, colour, hexagon=1)
    for team, way in zip(TEAMS, (1, -1), strict=True):
        _child(draw_list.part(layer=Layer.TOPMOST), way * (run + 0.43j), team=team)


def _bump(draw_list: DrawList, t: float) -> None:
    """Circles that touch are empty."""
    near, empty = swell(t, 0.3, _SECONDS - 0.3, 1.0), swell(t, 1.1, _SECONDS - 0.9, 0.3)
    for team, side in zip(TEAMS, (-1, 1), strict=True):
        at = side * (0.68 - 0.38 * near) - 0.25j
        draw_list.arc(at, 0.26, 0.08, palette.TEAMS[team], empty)
        _child(draw_list.part(opacity=1 - empty), at, team=team, radius=0.3)
    draw_list.icon("cross", 0.45j, 0.5, palette.PINK, empty)
    draw_list.icon("tick", 0.45j, 0.5, palette.MINT, 1 - smooth(3 * near))


def _push(team: Team, draw_list: DrawList, t: float) -> None:
    """The ball has the picture of the child whose it is."""
    side, picture = (-1, PICTURES[0]) if team == TEAMS[0] else (1, PICTURES[1])
    draw_list.part(side * 0.76).box(0.5 + 1.2j, palette.UNDERFOOT[team])
    draw_list, top = (_looping(one, t) for one in (draw_list, draw_list.part(layer=Layer.TOPMOST)))
    at = side * (0.2 * _during(t, 0.8, 1.5) - 0.72)
    ball = side * (0.77 - 0.77 * (1 - min(max(t - 1.4, 0) / 1.2, 1)) ** 2)
    draw_list.disc(at, 0.27, palette.TEAMS[team], hexagon=team == TEAMS[1])
    draw_list.icon(picture, at, 0.38, palette.WHITE)
    draw_list.disc(ball, 0.22, palette.WHITE)
    top.icon(picture, ball, 0.33, palette.TEAMS[team], 1 - _during(t, 1.2, 1.4))
    for up in (0.45j, -0.45j):
        draw_list.icon("star", side * 0.2 + up, 0.34, palette.GOLD, _during(t, 2.2, 2.5))


def _share(has_tide: bool, draw_list: DrawList, t: float) -> None:
    """Three come to an island with three dots. Or two are on theirs as the water rises."""
    count, draw_list = 2 if has_tide else 3, _looping(draw_list, t)
    flood = has_tide * _during(t, 2.2, 2.7)
    draw_list.part(opacity=flood).box(2.0 + 1.5j, palette.GROUNDS["blue"])
    draw_list.disc(0, 0.6, palette.UNDERFOOT["green"])
    draw_list.arc(0, 0.6, 0.06, palette.GOLD)
    draw_list.arc(0, 0.67, 0.07, palette.BLUE, has_tide, share=t / 2.2)
    for step in range(count):
        way = cmath.rect(1, math.tau * (step / count + (0 if has_tide else 0.75)))
        came = 1.0 if has_tide else _during(t, 0.4 + 0.7 * step, 1.2 + 0.7 * step)
        draw_list.disc(0.3 * way, 0.11, palette.WHITE)
        start = (-0.8 - 0.55j, 0.82 + 0.5j, -0.82 + 0.5j)[step]
        top = draw_list.part(layer=Layer.TOPMOST)
        _child(top, start + came * (0.3 * way - start), step * 2, radius=0.21)


def _dance(has_music: bool, draw_list: DrawList, t: float) -> None:
    draw_list.box(2.0 + 1.5j, palette.GROUNDS["green" if has_music else "purple"])
    name, colour = ("fa:music", palette.GOLD) if has_music else ("fa:hand", palette.WHITE)
    draw_list.icon(name, -0.55, 0.75, colour)
    sway = has_music * math.sin(math.tau * t / 2)
    figure = "md:human-female-dance" if has_music else "person"
    draw_list.icon(figure, 0.42 + 0.16 * sway, 1.05, palette.WHITE, angle=-0.2 * sway)


def _hinted(hint: Hint) -> tuple[tuple[str, _Picture], ...]:
    def show(draw_list: DrawList, t: float) -> None:
        draw_list.icon(hint.icon, -0.2j, 1.5, palette.GOLD)

    def say(draw_list: DrawList, t: float) -> None:
        lines = wrapped(hint.words, 9.5)[:5]
        for row, line in enumerate(lines):
            draw_list.text(line, (0.18 * (len(lines) - 1) - 0.36 * row - 0.2) * 1j, 0.2, room=1.95)

    return ("", show), ("", say if hint.words else show)


_PICTURES: dict[str, tuple[tuple[str, _Picture], ...]] = {
    "gather": ((N_("Fetch your star"), _fetch), (N_("All together"), _pool)),
    "paint": ((N_("Run to paint"), _paint), (N_("Keep apart"), _bump)),
    "ball": (
        (N_("Push your ball"), partial(_push, "blue")),
        (N_("Into your colour"), partial(_push, "orange")),
    ),
    "islands": (
        (N_("One for each dot"), partial(_share, False)),
        (N_("Before the tide"), partial(_share, True)),
    ),
    "statues": ((N_("Dance!"), partial(_dance, True)), (N_("Keep still!"), partial(_dance, False))),
}
