"""What the stage shows in each phase. Pictures lead, since not every player reads."""

import cmath
import math
from typing import NamedTuple

from appliance.display.floor import palette
from appliance.display.floor.demonstration import draw_demonstration
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import swell
from appliance.display.floor.explanations import draw_explanation
from appliance.display.floor.rests import draw_rest, rest_words
from appliance.display.floor.scoreboard import HEADLINES, draw_ending
from appliance.display.languages import N_
from appliance.model.modes import TAG_MODES, mode_title
from appliance.model.scene import Hint, PauseCause, Phase, Rest, Scene, Score, Turn, group_name

LAST_SECONDS = 5  # of a timed round, which are counted down in the middle
LINE = 6.0  # the room for a line of words, on a stage that is 7 wide

_HEADLINE, _CAPTION = 1.75j, -1.85j
_PAUSES: dict[PauseCause | None, tuple[str, palette.Colour, str, str]] = {
    "crowded": ("crowd", palette.GOLD, N_("Take turns!"), N_("Got a letter? Wait at the side")),
    "someone_down": ("care", palette.PINK, N_("Everyone OK?"), N_("Stop and look")),
}
_STAFF_PAUSE = ("pause", palette.WHITE, N_("Paused"), N_("Stop and listen"))
_FEW = 3  # players, whose circles leave room for the demonstration


class Sign(NamedTuple):
    phase: Phase
    mode: str
    cause: PauseCause | None
    turn: Turn | None
    has_company: bool  # somebody is on the idle field
    has_demonstration: bool
    rest: Rest | None = None
    result: Score | None = None
    hint: Hint | None = None

    @classmethod
    def of(cls, scene: Scene) -> "Sign":
        is_idle, players = scene.phase == "idle", len(scene.circles)
        is_new = players <= _FEW or scene.mode not in TAG_MODES  # everyone knows tag
        has_room = is_idle or (scene.phase == "countdown" and is_new)
        has_company = is_idle and players > 0
        result = scene.score if scene.score and scene.score.ending else None
        return cls(
            scene.phase,
            scene.mode,
            scene.pause_cause,
            scene.turn,
            has_company,
            has_room,
            scene.rest,
            result,
            scene.hint,
        )


def draw_sign(stage: DrawList, sign: Sign, t: float, share_left: float, is_calm: bool) -> None:
    """`share_left` is of the phase's own time."""
    lively = 0.0 if is_calm else t
    is_tag = sign.mode in TAG_MODES
    if sign.has_demonstration and is_tag:
        draw_demonstration(stage, t, has_rescue=sign.mode == "freeze")
    elif sign.has_demonstration:
        draw_explanation(stage, sign.mode, sign.hint, t)
    match sign.phase:
        case "idle":
            invitation = N_("Let's play tag!") if is_tag else N_("Let's play!")
            _headline(stage, N_("Bring a friend!") if sign.has_company else invitation)
            _draw_invitation(stage, sign, lively)
        case "countdown":
            _headline(stage, N_("Get ready!"))
            _caption(stage, mode_title(sign.mode), palette.GOLD)
            _draw_dial(stage, 0.76, palette.GOLD, share_left)
        case "paused":
            _draw_pause(stage, sign.cause, lively)
        case "round_over":
            _draw_break(stage, sign, lively)
            _draw_dial(stage, 0.76, palette.MINT, share_left)
        case "resting" if sign.rest:
            headline, caption, values = rest_words(sign.rest, sign.turn)
            _headline(stage, headline, **values)
            _caption(stage, caption, palette.MINT)
            draw_rest(stage, sign.rest, sign.turn, share_left)
        case "closing":
            _headline(stage, N_("Time to finish"))
            _caption(stage, N_("See you next time!"), palette.VIOLET)
            _draw_dial(stage, 1.1, palette.VIOLET, share_left)
            stage.icon("moon", -0.05, 1.3, palette.GOLD)
            stage.icon("sparkle", 0.36 + 0.26j, 0.4, palette.WHITE)


def _headline(stage: DrawList, english: str, **values: str) -> None:
    stage.words(english, _HEADLINE, 0.54, palette.WHITE, 1.0, LINE, **values)


def _caption(stage: DrawList, english: str, colour: palette.Colour, **values: str) -> None:
    stage.words(english, _CAPTION, 0.34, colour, 1.0, LINE, **values)


def _draw_dial(stage: DrawList, radius: float, colour: palette.Colour, share: float) -> None:
    stage.arc(0, radius, 0.11, colour, 0.3)
    stage.arc(0, radius, 0.11, colour, share=share)


def _draw_invitation(stage: DrawList, sign: Sign, t: float) -> None:
    """Footprints that walk in, among drifting bubbles."""
    stage.words(mode_title(sign.mode), 2.1 - 1.62j, 0.23, palette.SKY, room=2.6)
    if not sign.has_company:
        stage.words(N_("Step in"), -2.1 - 1.62j, 0.23, palette.GOLD, room=2.6)
    for step in range(4):
        foot, at = ("left foot", "right foot")[step % 2], complex(0.34 * (step % 2) - 0.17, -2.0)
        pressed = swell((t - 0.45 * step) % 3, 0, 1.6, 0.4) if t else 1.0
        stage.icon(foot, at + 0.36j * step, 0.46, palette.GOLD, 0.6 + 0.4 * pressed)
    for bubble in range(22):  # along the head and the foot, clear of the demonstration
        side, life = (-1) ** bubble, (t / 30 + bubble / 22) % 1
        up = 2.45 + 0.14 * math.sin(0.8 * t + 2.4 * bubble)
        at, radius = side * complex(6.4 * life - 3.2, up), 0.08 + 0.035 * (bubble % 3)
        stage.disc(at, radius, palette.FESTIVE[bubble % 5], swell(life, 0, 1, 0.1))


def _draw_pause(stage: DrawList, cause: PauseCause | None, t: float) -> None:
    icon, colour, headline, caption = _PAUSES.get(cause, _STAFF_PAUSE)
    _headline(stage, headline)
    _caption(stage, caption, colour)
    stage.disc(0, 1.15, palette.BLACK)
    stage.arc(0, 1.15, 0.11, colour)
    stage.icon(icon, 0, 1.4, colour)
    if cause == "crowded":
        for side in (-1, 1):
            stage.icon("person", side * 1.8, 0.8, colour)
            at = side * (2.6 + 0.1 * math.sin(3 * t))
            stage.icon("arrow", at, 0.55, colour, angle=cmath.phase(side))


def _draw_break(stage: DrawList, sign: Sign, t: float) -> None:
    """In a swap, one group walks out as the next walks in."""
    turn = sign.turn if sign.turn and sign.turn.is_beginning else None
    is_swap = bool(turn) or sign.mode == "rounds"
    result = sign.result
    cheer = HEADLINES[(result and result.ending) or "finished"]
    if turn:
        _headline(stage, N_("Group {name}, your turn!"), name=group_name(turn.group))
    else:
        _headline(stage, cheer)
    if result:
        draw_ending(stage, result, t)
        caption = N_("Together: {points}") if len(result.points) > 1 else mode_title(sign.mode)
        _caption(stage, cheer if turn else caption, palette.MINT, points=str(sum(result.points)))
    elif is_swap or not sign.rest:
        _caption(stage, N_("Swap places") if is_swap else N_("New round"), palette.MINT)
    for side, colour in ((-1, palette.MINT), (1, palette.SKY)) * (is_swap and not result):
        if turn and side < 0:
            stage.disc(-2.15 + 0.4j, 0.55, palette.BLUE)
            stage.text(group_name(turn.group), -2.15 + 0.4j, 0.6, room=0.8)
        else:
            for person in range(3):
                stage.icon("person", side * 2.15 + 0.62 * (person - 1) + 0.3j, 0.85, colour)
        stage.icon("arrow", side * 2.15 + 0.15 * math.sin(3 * t) - 0.6j, 0.55, colour)
    if sign.rest:  # in place of the seconds, which the next sign shows
        stage.icon("star", 0, 0.9, palette.GOLD)
    for step in range(12 * bool(t)):
        life = (t / 3 + 0.618 * step) % 1
        at, opacity = complex(0.54 * step - 2.97, 2.75 - 0.4 * life), swell(life, 0, 1, 0.3)
        stage.icon("star", at, 0.2, palette.FESTIVE[step % 5], opacity, 2 * life)


def middle_number(phase: Phase, seconds_left: float | None) -> int | None:
    """What is counted down in the middle of the stage, if anything."""
    if not seconds_left or seconds_left < 0:
        return None
    is_ending = phase == "playing" and seconds_left <= LAST_SECONDS
    return math.ceil(seconds_left) if is_ending or phase in ("countdown", "round_over") else None


def draw_number(stage: DrawList, number: int) -> None:
    stage.text(str(number), 0, 0.85, room=0.95)


def draw_clock(stage: DrawList, seconds: int, turn: Turn | None) -> None:
    """The time left and who is next, at the stage's head and foot, facing either side."""
    for side in (-1, 1):
        edge, time = stage.part(-2.55j * side, side), f"{seconds // 60}:{seconds % 60:02}"
        edge.text(time, -1.2 if turn else 0, 0.3, palette.GOLD)
        if turn:
            name = group_name(turn.next_group)
            edge.words(N_("Next: {name}"), 0.8, 0.24, palette.GOLD, room=2.2, name=name)
