"""The signs between games: what comes next, how a lesson went, and that the time is up."""

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.languages import N_
from appliance.model.modes import mode_icon, mode_title
from appliance.model.scene import Rest, Turn, group_name

_ENDINGS = {
    "done": (N_("Well done!"), N_("All of you together"), "fa:trophy"),
    "time_up": (N_("Time is up!"), N_("See you next time!"), "fa:hourglass-end"),
    "no_session": (N_("Want to play?"), N_("Ask our staff"), "fa:ticket"),
}
_LESSON = N_("Lesson of {minutes} minutes")


def rest_words(rest: Rest, turn: Turn | None) -> tuple[str, str, dict[str, str]]:
    """The headline, the caption, and the values for the headline's fields."""
    if not rest.next_mode:
        return *_ENDINGS[rest.kind][:2], {}
    title = mode_title(rest.next_mode)
    if rest.kind == "lesson":
        return _LESSON, title, {"minutes": f"{max(rest.minutes, 2):.0f}"}
    if turn:
        return N_("Group {name}, your turn!"), title, {"name": group_name(turn.group)}
    return N_("Next game"), title, {}


def draw_rest(stage: DrawList, rest: Rest, turn: Turn | None, share_left: float) -> None:
    """Its pictures."""
    icon = mode_icon(rest.next_mode) if rest.next_mode else _ENDINGS[rest.kind][2]
    stage.disc(0, 1.15, palette.BLACK)
    stage.arc(0, 1.15, 0.11, palette.MINT, 0.3)
    stage.arc(0, 1.15, 0.11, palette.MINT, share=share_left if rest.next_mode else 1.0)
    stage.icon(icon, 0, 1.6, palette.GOLD)
    if turn:
        stage.disc(-2.3, 0.55, palette.BLUE)
        stage.text(group_name(turn.group), -2.3, 0.6, room=0.8)
    spacing = min(0.4, 6 / max(rest.games, 1))
    for game in range(rest.games):  # those that have been played are filled in
        at = spacing * (game - (rest.games - 1) / 2) - 2.5j
        stage.arc(at, 0.3 * spacing, 0.08 * spacing, palette.MINT)
        stage.disc(at, 0.3 * spacing, palette.MINT, float(game < rest.played))
    if rest.kind == "done":
        far = f"{rest.metres} m" if rest.metres < 10_000 else f"{rest.metres / 1000:.0f} km"
        totals = ("fa:stopwatch", f"{rest.minutes:.0f} min"), ("md:run-fast", far)
        for side, (picture, total) in zip((-2.35, 2.35), totals, strict=True):
            stage.icon(picture, side + 0.4j, 0.9, palette.SKY)
            stage.text(total, side - 0.5j, 0.36, room=1.9)
