"""Every state of the floor as a script: the scene at each time, up to the moment to look at."""

import cmath
from dataclasses import replace
from typing import get_args

from appliance.model.scene import (
    TEAMS,
    Circle,
    Ending,
    Hint,
    Moment,
    PowerUp,
    Rest,
    Scene,
    Score,
    Turn,
)

END = 6.6


def circle(number, x, y, role="runner", velocity=0j, **looks):
    plain = Circle(number, x, y, velocity.real, velocity.imag, 0.45, role, 0.0, True, look=number)
    return replace(plain, **looks)


def arriving(circles, t):
    """They run for the last 0.8 s, and are at their places at the end."""
    ahead = max(t - END, -0.8)
    moved = [replace(one, x=one.x + one.vx * ahead, y=one.y + one.vy * ahead) for one in circles]
    return tuple(one if ahead > -0.8 else replace(one, vx=0, vy=0) for one in moved)


STANDING = tuple(
    circle(number, *place)
    for number, place in enumerate([(0.8, 0.8), (6.2, 5.2), (0.7, 5.2), (6.1, 0.8)])
)
WAITING = tuple(replace(one, waits_with=0) for one in STANDING[:2])
CHASE = (
    circle(1, 2.6, 2.6, "tagger", 1.6 + 0.8j),
    circle(2, 4.3, 3.5, velocity=2 + 1j, streak=1.0),
    circle(3, 1.2, 4.8, velocity=-0.6 + 1.5j),
    circle(4, 5.8, 1.2),
    circle(5, 1.0, 1.0, protection=0.7),
    circle(6, 3.4, 5.1, glow=1.0),
)
STEERED = (
    circle(1, 1.6, 4.2, "tagger", radius=0.62),
    circle(2, 6.0, 1.0),
    circle(3, 5.6, 4.8, shield=0.8),
    circle(4, 1.1, 1.2, radius=0.33),
)
POWER_UPS = (PowerUp("bigger", 3.8, 4.3), PowerUp("smaller", 2.9, 1.8), PowerUp("shield", 4.8, 2.7))
FROZEN = (
    circle(1, 5.4, 4.4, "tagger"),
    circle(2, 4.0, 4.9, "frozen"),
    circle(3, 5.6, 1.6, "frozen"),
    circle(4, 2.0, 2.2, protection=0.8),
    circle(5, 2.8, 2.7),
)


def _tag(t):
    roles = ("tagger", "runner") if t < END - 0.35 else ("runner", "tagger")
    pair = (
        circle(1, 3.05, 2.6, roles[0], protection=0.85 * (roles[0] == "runner")),
        circle(2, 3.95, 2.6, roles[1]),
    )
    moments = (Moment(END - 0.35, "tag", 3.5, 2.6),) * (t >= END - 0.35)
    return Scene(t, (*pair, *arriving(CHASE[2:4], t)), moments=moments)


def _paused(cause):
    return lambda t: Scene(t, STANDING, phase="paused", pause_cause=cause)


def _resting(rest, **more):
    def script(t):
        left = END + 12 - t if rest.next_mode else None
        return Scene(t, STANDING, phase="resting", seconds_left=left, rest=rest, **more)

    return script


def _explaining(mode, **more):
    return lambda t: Scene(t, STANDING, None, "countdown", mode, END + 2.5 - t, **more)


def _ending(ending, **more):
    score = Score((12, 12) if ending in (*TEAMS, "draw") else (256,), None, ending)
    return lambda t: Scene(
        t, STANDING, None, "round_over", "ball", END + 2.5 - t, score=score, **more
    )


STATES = {
    "idle": lambda t: Scene(t, spark=(3.5, 3.0), phase="idle"),
    "countdown": lambda t: Scene(t, STANDING, phase="countdown", seconds_left=END + 2.5 - t),
    "play": lambda t: Scene(t, arriving(CHASE, t)),
    "tag": _tag,
    "steering": lambda t: Scene(t, STEERED, arrows=((1, 2),), power_ups=POWER_UPS, pace=1.0),
    "freeze": lambda t: Scene(
        t, FROZEN, moments=(Moment(END - 0.4, "rescue", 2.4, 2.45),) * (t >= END - 0.4)
    ),
    "round": lambda t: Scene(t, arriving(CHASE[:4], t), seconds_left=120 if t < 1 else 83 - t),
    "break": lambda t: Scene(
        t, STANDING, phase="round_over", mode="rounds", seconds_left=END + 11.5 - t
    ),
    "turn": lambda t: Scene(t, CHASE[3:], seconds_left=83 - t, turn=Turn(0, 2)),
    "swap": lambda t: Scene(
        t,
        STANDING[2:],
        phase="round_over",
        seconds_left=END + 9.5 - t,
        bystanders=WAITING,
        turn=Turn(1, 2, True),
    ),
    "lesson": _resting(Rest("lesson", "gather", 0, 8, 45)),
    "next-game": _resting(Rest("next", "statues", 7, 8)),
    "next-group": _resting(Rest("next", "paint", 2, 30), turn=Turn(1, 2, True)),
    "lesson-done": _resting(Rest("done", minutes=32.4, metres=9480)),
    "time-up": _resting(Rest("time_up")),
    "no-session": _resting(Rest("no_session")),
    **{mode: _explaining(mode) for mode in ("gather", "paint", "ball", "islands", "statues")},
    "hint": _explaining("treasure", hint=Hint("fa:gem", "Fetch your own gem before it sinks")),
    "teams": lambda t: Scene(t, seconds_left=83 - t, turn=Turn(0, 2), score=Score((48, 100))),
    "goal": lambda t: Scene(t, seconds_left=83 - t, turn=Turn(0, 2), score=Score((256,), 0.6)),
    **{ending: _ending(ending) for ending in get_args(Ending)},
    "ending-swap": _ending("draw", turn=Turn(1, 2, True)),
    "staff": _paused("staff"),
    "crowded": _paused("crowded"),
    "someone-down": _paused("someone_down"),
    "closing": lambda t: Scene(t, STANDING[:2], phase="closing", seconds_left=END + 12 - t),
}


def everything(t):
    """Twenty-six players who run in loops with every effect on, and a moment every half second."""
    circles = []
    for number in range(26):
        turn = (2.5 if number % 2 else -2.0) / 0.8
        swing = cmath.rect(0.8, turn * t + number)
        at = complex(1.3 + 0.88 * (number % 6), 1.3 + 0.85 * (number // 6)) + swing
        role = "tagger" if number < 3 else "frozen" if number < 6 else "runner"
        looks = {"protection": 0.7 * (number % 2), "shield": 0.7 * (number % 3 == 0)}
        looks = {**looks, "glow": 1.0, "streak": 1.0} if role == "runner" else {}
        circles.append(circle(number, at.real, at.imag, role, 1j * turn * swing, **looks))
    halves = int(2 * t)
    moments = tuple(
        Moment(half / 2, ("tag", "rescue", "power_up")[half % 3], 1.5 + half % 5, 2 + half % 3)
        for half in (halves - 1, halves)
    )
    return Scene(
        t,
        tuple(circles),
        seconds_left=100 - t,
        arrows=((0, 19), (1, 17), (2, 15)),
        power_ups=POWER_UPS,
        moments=moments,
        pace=1.0,
    )
