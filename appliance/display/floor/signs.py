"""What the stage shows in each phase. Pictures lead, since not every player reads."""

import cmath
import math
from typing import NamedTuple

from appliance.display.floor import palette
from appliance.display.floor.demonstration import draw_demonstration
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import smooth, swell
from appliance.model.modes import MODES
from appliance.model.scene import PauseCause, Phase

LAST_SECONDS = 5  # of a timed round, which are counted down in the middle

_HEADLINE, _CAPTION = 1.75j, -1.85j
_PAUSES: dict[PauseCause | None, tuple[str, palette.Colour, str, str]] = {
    "crowded": ("crowd", palette.GOLD, "Too many!", "Some step out"),
    "someone_down": ("heart", palette.PINK, "Everyone OK?", "Stop and look"),
}
_STAFF_PAUSE = ("pause", palette.WHITE, "Paused", "Stop and listen")


class Sign(NamedTuple):
    phase: Phase
    mode: str = ""
    cause: PauseCause | None = None
    has_company: bool = False  # somebody is on the field


def mode_title(mode: str) -> str:
    return MODES.get(mode, mode)  # the engine may be of a newer release


def draw_sign(stage: DrawList, sign: Sign, t: float, share_left: float, is_calm: bool) -> None:
    """`share_left` is of the phase's own time."""
    lively = 0.0 if is_calm else t
    match sign.phase:
        case "idle":
            headline = "Bring a friend!" if sign.has_company else "Let's play tag!"
            stage.glyph(headline, _HEADLINE, 0.56, palette.WHITE)
            draw_demonstration(stage, t, has_rescue=sign.mode == "freeze")
            _draw_invitation(stage, sign, lively)
        case "countdown":
            stage.glyph("Get ready!", _HEADLINE, 0.56, palette.WHITE)
            stage.glyph(mode_title(sign.mode), _CAPTION, 0.36, palette.GOLD)
            draw_demonstration(stage, t, has_rescue=sign.mode == "freeze")
            _draw_dial(stage, 0.76, palette.GOLD, share_left)
        case "paused":
            _draw_pause(stage, sign.cause, lively)
        case "round_over":
            stage.glyph("Well played!", _HEADLINE, 0.56, palette.WHITE)
            is_swap = sign.mode == "rounds"
            stage.glyph("Swap places" if is_swap else "New round", _CAPTION, 0.36, palette.MINT)
            _draw_dial(stage, 0.76, palette.MINT, share_left)
            if is_swap:
                _draw_swap(stage, lively)
        case "closing":
            stage.glyph("Time to finish", _HEADLINE, 0.56, palette.WHITE)
            stage.glyph("See you next time!", _CAPTION, 0.36, palette.VIOLET)
            _draw_dial(stage, 1.1, palette.VIOLET, share_left)
            stage.glyph("moon", -0.05, 1.3, palette.GOLD)
            stage.glyph("sparkle", 0.36 + 0.26j, 0.4, palette.WHITE)


def _draw_dial(stage: DrawList, radius: float, colour: palette.Colour, share: float) -> None:
    stage.arc(0, radius, 0.11, colour, 0.3)
    stage.arc(0, radius, 0.11, colour, share=share)


def _draw_invitation(stage: DrawList, sign: Sign, t: float) -> None:
    """Footprints that walk in, among drifting bubbles."""
    stage.glyph(mode_title(sign.mode), 2.1 - 1.62j, 0.23, palette.SKY)
    if not sign.has_company:
        stage.glyph("Step in", -2.1 - 1.62j, 0.23, palette.GOLD)
    for step in range(4):
        foot, at = ("left foot", "right foot")[step % 2], complex(0.34 * (step % 2) - 0.17, -2.0)
        pressed = swell((t - 0.45 * step) % 3, 0, 1.6, 0.4) if t else 1.0
        stage.glyph(foot, at + 0.36j * step, 0.46, palette.GOLD, 0.6 + 0.4 * pressed)
    for bubble in range(22):  # along the head and the foot, clear of the demonstration
        side, life = (-1) ** bubble, (t / 30 + bubble / 22) % 1
        up = 2.45 + 0.14 * math.sin(0.8 * t + 2.4 * bubble)
        at, radius = side * complex(6.4 * life - 3.2, up), 0.08 + 0.035 * (bubble % 3)
        bubbles = stage.part(opacity=swell(life, 0, 1, 0.1))
        bubbles.arc(at, radius, 0.04, palette.FESTIVE[bubble % 5], 0.85)
        bubbles.arc(at, radius / 2, radius, palette.FESTIVE[bubble % 5], 0.3)


def _draw_pause(stage: DrawList, cause: PauseCause | None, t: float) -> None:
    icon, colour, headline, caption = _PAUSES.get(cause, _STAFF_PAUSE)
    stage.glyph(headline, _HEADLINE, 0.5, palette.WHITE)
    stage.glyph(caption, _CAPTION, 0.34, colour)
    stage.arc(0, 1.15, 0.11, colour)
    stage.glyph(icon, 0, 1.4, colour)
    if cause == "crowded":
        for side in (-1, 1):
            stage.glyph("person", side * 1.8, 0.8, colour)
            at = side * (2.6 + 0.1 * math.sin(3 * t))
            stage.glyph("arrow", at, 0.55, colour, angle=cmath.phase(side))


def _draw_swap(stage: DrawList, t: float) -> None:
    """One group walks out as the next walks in."""
    for side, colour in ((-1, palette.MINT), (1, palette.SKY)):
        for person in range(3):
            stage.glyph("person", side * 2.15 + 0.62 * (person - 1) + 0.3j, 0.85, colour)
        stage.glyph("arrow", side * 2.15 + 0.15 * math.sin(3 * t) - 0.6j, 0.55, colour)
    for step in range(12 * bool(t)):
        life = (t / 3 + 0.618 * step) % 1
        at, opacity = complex(0.54 * step - 2.97, 2.75 - 0.5 * life), swell(life, 0, 1, 0.3)
        stage.glyph("star", at, 0.2, palette.FESTIVE[step % 5], opacity, 2 * life)


def middle_number(phase: Phase, seconds_left: float | None) -> int | None:
    """What is counted down in the middle of the stage, if anything."""
    if not seconds_left or seconds_left < 0:
        return None
    is_ending = phase == "playing" and seconds_left <= LAST_SECONDS
    return math.ceil(seconds_left) if is_ending or phase in ("countdown", "round_over") else None


def draw_number(stage: DrawList, number: int, opacity: float) -> None:
    height = (0.85, 0.58, 0.42)[min(len(str(number)), 3) - 1]
    stage.glyph(str(number), 0, height * (0.85 + 0.15 * smooth(opacity)), palette.WHITE, opacity)


def draw_clock(stage: DrawList, seconds: int, opacity: float) -> None:
    """Draws the time left at the stage's head and foot, facing either side of the field."""
    for side in (-1, 1):
        edge = stage.part(-2.45j * side, side, opacity)
        edge.glyph(f"{seconds // 60}:{seconds % 60:02}", 0, 0.42, palette.GOLD)
