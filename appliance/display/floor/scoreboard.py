"""The score during a round, and its ending, in which nobody is shown as the loser."""

import math

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.languages import N_
from appliance.model.scene import TEAMS, Ending, Score, Team

HEADLINES: dict[Ending, str] = {
    "blue": N_("Hooray for blue!"),
    "orange": N_("Hooray for orange!"),
    "draw": N_("Hooray for both teams!"),
    "goal_reached": N_("You did it together!"),
    "record": N_("A new record!"),
    "finished": N_("Well played!"),
}


def draw_score(stage: DrawList, points: tuple[int, ...], progress: float | None) -> None:
    """Beside the clock, at the stage's head and foot."""
    for side in (-1, 1):
        edge = stage.part(-2.5j * side, side)
        if len(points) > 1:
            for at, team, number in zip((-2.75, 2.75), TEAMS, points, strict=True):
                _draw_team(edge.part(at * side, 0.33), team, number)
            continue
        edge.icon("star", -3.05, 0.44, palette.GOLD)
        edge.text(str(points[0]), -2.4, 0.3, room=0.75)
        if progress is not None:
            edge.line((2.1, 2.85), 0.2, palette.BLACK)
            edge.line((2.1, 2.1 + 0.75 * progress), 0.14, palette.GOLD)
            edge.icon("fa:trophy", 3.17, 0.5, palette.GOLD)


def draw_ending(stage: DrawList, score: Score, t: float) -> None:
    """It leaves the middle of the stage free."""
    sway = 0.12 * math.sin(2.5 * t)
    if len(score.points) > 1:
        for at, team, number in zip((-2.15, 2.15), TEAMS, score.points, strict=True):
            _draw_team(stage.part(at - 0.35j, 0.75), team, number)
            prize = "fa:trophy" if score.ending in (team, "draw") else "fa:medal"
            stage.icon(prize, at + 0.92j, 0.85, palette.GOLD, angle=sway)
    else:
        is_short = score.progress is not None and score.progress < 1
        stage.icon(
            "fa:medal" if is_short else "fa:trophy", -2.15, 1.9, palette.GOLD, angle=sway / 2
        )
        stage.icon("star", 2.15 + 0.55j, 1.1, palette.GOLD, angle=-sway)
        stage.text(str(score.points[0]), 2.15 - 0.55j, 0.7, room=2.0)


def _draw_team(draw_list: DrawList, team: Team, points: int) -> None:
    draw_list.disc(0, 1.0, palette.TEAMS[team], hexagon=team == TEAMS[1])
    draw_list.text(str(points), 0, 0.95, room=1.5)
