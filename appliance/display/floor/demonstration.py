"""Two pictures that play side by side: a hand does not tag, and a circle does."""

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import smooth, swell
from appliance.display.languages import N_

_SECONDS = 4.5
_RADIUS = 0.3
_WAITING = 0.48  # where the one stands who is about to be touched
_TOUCH = 1.7  # seconds into the loop


def draw_demonstration(draw_list: DrawList, t: float, has_rescue: bool) -> None:
    """It leaves the middle of the stage free. A rescue takes turns with the hand."""
    turn = swell(t % (2 * _SECONDS), 0, _SECONDS, 0.35) if has_rescue else 0.0
    other = swell(t % (2 * _SECONDS), _SECONDS, 2 * _SECONDS, 0.35) if has_rescue else 1.0
    t %= _SECONDS
    for at, opacity, words, mark, colour, draw in (
        (-2.1, other, N_("Not hands"), "cross", palette.PINK, _draw_reach),
        (-2.1, turn, N_("Free friends"), "heart", palette.MINT, _draw_rescue),
        (2.1, 1.0, N_("Circles tag!"), "tick", palette.MINT, _draw_tag),
    ):
        panel = draw_list.part(at, opacity=opacity)
        panel.frame(2.3, 0.04, colour, fill=0.1)
        panel.words(words, -0.78j, 0.2, room=1.95)
        panel.icon(mark, 0.72j, 0.42 + 0.12 * swell(t, _TOUCH, _SECONDS, 0.4), colour)
        draw(panel.part(-0.03j), t)


def _draw_reach(draw_list: DrawList, t: float) -> None:
    hand = -0.08 + 0.26 * swell(t, 0.5, _SECONDS - 0.6, 1.2)
    _draw_player(draw_list, -0.62, 1.0)
    _draw_player(draw_list, 0.68, 0.0)
    draw_list.line((-0.4, hand - 0.1), 0.12, palette.WHITE)
    draw_list.icon("hand", hand, 0.62, palette.WHITE)


def _draw_tag(draw_list: DrawList, t: float) -> None:
    draw_list, comer, touched = _meet(draw_list, t)
    _draw_player(draw_list, comer, 1 - touched)
    _draw_player(draw_list, _WAITING, touched)


def _draw_rescue(draw_list: DrawList, t: float) -> None:
    draw_list, comer, touched = _meet(draw_list, t)
    _draw_player(draw_list, comer, 0.0)
    colour = palette.mixed(palette.ICE, palette.PLAYERS[0], touched)
    draw_list.disc(_WAITING, _RADIUS, colour, hexagon=1 - touched)
    draw_list.icon("snowflake", _WAITING, 1.9 * _RADIUS, palette.BLUE, 1 - touched)
    draw_list.icon("pawn", _WAITING + 0.01j, 0.3, palette.WHITE, touched)


def _meet(draw_list: DrawList, t: float) -> tuple[DrawList, float, float]:
    """Draws the touch. Gives the fading picture, where the comer is, and how done the change is."""
    draw_list = draw_list.part(opacity=swell(t, 0, _SECONDS, 0.35))
    for side in (0.36j, -0.36j):
        opacity = swell(t, _TOUCH - 0.1, _TOUCH + 1.1, 0.3)
        draw_list.icon("star", _WAITING - _RADIUS + side, 0.22, palette.GOLD, opacity)
    away = 1 - smooth((t - 0.5) / (_TOUCH - 0.5)) + smooth((t - 2.7) / 1.2)
    return draw_list, _WAITING - 2 * _RADIUS - 0.5 * away, smooth((t - _TOUCH) / 0.3)


def _draw_player(draw_list: DrawList, at: complex, tagger: float) -> None:
    draw_list.disc(at, _RADIUS, palette.PLAYERS[0], smooth(6 - 6 * tagger))
    draw_list.sun(at, _RADIUS * tagger, palette.ORANGE, smooth(3 * tagger))
    draw_list.disc(at, 0.76 * _RADIUS * tagger, palette.GOLD, smooth(3 * tagger))
    draw_list.icon("pawn", at + 0.01j, 0.3, palette.mixed(palette.WHITE, palette.BLACK, tagger))
