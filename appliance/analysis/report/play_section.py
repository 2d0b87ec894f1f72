"""The page's sections on the players, and on what happened when."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MaxNLocator

from appliance.analysis import colours
from appliance.analysis.page import Page, PageSection, PageTable, Text
from appliance.analysis.report.play import GameSummary
from appliance.analysis.text import DASH, clock, percent, shortened
from appliance.behaviour.logged_roles import Episode

_SPELLS = {
    "present": ("On the field", "#d5e7f3"),
    "tagger": ("Tagger", colours.RED),
    "frozen": ("Frozen", colours.SKY),
}
_BREAKDOWNS = {
    "not_chasing": ("Tagger does not chase", colours.AMBER),
    "cannot_catch": ("Tagger cannot catch anyone", colours.INK),
    "left_out": ("Player left out", colours.PINK),
    "idle": ("Player idle", colours.BLUE),
    "roles_ignored": ("Group ignores the roles", "#6a3d9a"),
}
_ACTIVITIES = {
    "chasing": ("Chasing", "#8fd1b9"),
    "scattering": ("Scattering", "#f0dc82"),
    "huddling": ("Huddling", "#a08b74"),
    "standing": ("Standing", "#b9c1ca"),
    "other": ("Something else", "#ddd5e8"),
}
_STYLES = (
    _SPELLS
    | _BREAKDOWNS
    | _ACTIVITIES
    | {"stopped": ("Play stopped", "#eceff2"), "other_game": ("A game without taggers", "#cfe8c4")}
)
_CLOSE_UPS, _MOST_LANES, _MOST_BARS, _MOST_ROWS = 3, 40, 24, 2000

Band = tuple[Episode, float, float]
"""An episode, and the middle and height of its bar."""


def add_players(page: Page, plays: Sequence[GameSummary]) -> None:
    section = page.section("Players", "An id is a track, and belongs to one session.")
    players = [(play.name, one) for play in plays for one in play.players]
    is_several = len(plays) > 1
    if 0 < len(players) <= _MOST_BARS:
        names = [f"{shortened(name)}: " * is_several + shortened(one.id) for name, one in players]
        panels: dict[str, tuple[list[float], str]] = {
            "Time as tagger, s": ([one.seconds_as_tagger for _, one in players], colours.RED),
            "Tags made": ([one.tags_made for _, one in players], colours.RED),
            "Distance run, m": ([one.metres or 0 for _, one in players], colours.BLUE),
        }
        if all(one.metres is None for _, one in players):
            del panels["Distance run, m"]
        with section.chart("Each player", "", 0.7 + 0.27 * len(players), wide=True) as figure:
            row = figure.subplots(1, len(panels), sharey=True)
            for axes, (title, (values, colour)) in zip(row, panels.items(), strict=True):
                bars = axes.barh(range(len(names)), values, 0.65, color=colour, tick_label=names)
                axes.bar_label(bars, fmt="{:.0f}", padding=4)
                axes.set(title=title, xticks=[], xlim=(0, 1.15 * max(*values, 1)))
                axes.spines["bottom"].set_visible(False)
            row[0].set_ylim(len(names) - 0.5, -0.5)
    heads = ("Id", "On the field", "As tagger", "Share", "Tags made", "Times tagged", "Metres run")
    rows = [
        (
            *[name] * is_several,
            one.id,
            clock(one.seconds),
            clock(one.seconds_as_tagger),
            percent(one.seconds_as_tagger / one.seconds if one.seconds else None, 0),
            one.tags_made,
            one.times_tagged,
            DASH if one.metres is None else f"{one.metres:,.0f}",
        )
        for name, one in players
    ]
    title, caption = "Tags, time as tagger and distance run", "Times are minutes and seconds."
    if any(play.stoppages for play in plays):
        caption += " Pauses and the time outside rounds do not count."
    section.add(_table(title, ("Session",) * is_several + heads, rows, caption, 1 + is_several))


def add_timelines(page: Page, plays: Sequence[GameSummary], is_watched: bool) -> None:
    section = page.section(
        "Timeline and breakdowns",
        "Who was the tagger when, and when play broke down. A breakdown is drawn from the moment "
        "it is noticed, usually 10 to 15 s after it starts.",
    )
    troubled = sorted(plays, key=lambda play: (-len(play.breakdowns), play.start - play.end))
    if len(plays) > _CLOSE_UPS and any(play.breakdowns or play.activities for play in plays):
        shown = {id(play) for play in troubled[:_MOST_LANES]}
        _overview(section, [play for play in plays if id(play) in shown], len(plays))
    for play in troubled[:_CLOSE_UPS] if len(plays) > _CLOSE_UPS else plays:
        _close_up(section, play, len(plays))
    is_several = len(plays) > 1
    rows = [
        (
            *[play.name] * is_several,
            _BREAKDOWNS.get(kind, (kind,))[0],
            "Everyone" if player is None else player,
            clock(start - play.start),
            f"{end - start:.1f} s",
        )
        for play in plays
        for kind, player, start, end in play.breakdowns
    ]
    if rows:
        heads = ("Session",) * is_several + ("What", "Who", "Noticed at", "Went on for")
        section.add(_table("Breakdown events", heads, rows, "", 2 + is_several))
    elif is_watched:
        section.add(Text("No breakdown was noticed."))
    else:
        reason = "Breakdowns need assigned roles and a chase that is clear, so none is shown."
        section.add(Text(reason))


def _table(
    title: str, heads: Sequence[str], rows: Sequence[Sequence[object]], caption: str, texts: int
) -> PageTable:
    if len(rows) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS:,} of {len(rows):,}."
    return PageTable(title, heads, rows[:_MOST_ROWS], caption, wide=True, text_columns=texts)


def _overview(section: PageSection, plays: Sequence[GameSummary], sessions: int) -> None:
    bands: list[Band] = []
    for lane, play in enumerate(plays):
        whole = Episode("present", None, play.start, play.end)
        broad = [whole, *play.activities, *play.stoppages, *play.other_games]
        for episodes, height in ((broad, 0.8), (play.breakdowns, 0.45)):
            bands += [(one, lane, height) for one in _from_start(episodes, play)]
    caption = f"The {len(plays)} of {sessions} with the most breakdowns." * (len(plays) < sessions)
    with section.chart("All sessions", caption, 1.2 + 0.24 * len(plays), wide=True) as figure:
        _draw(figure.subplots(), bands, [play.name for play in plays])


def _close_up(section: PageSection, play: GameSummary, sessions: int) -> None:
    longest = {one.id for one in sorted(play.players, key=lambda one: -one.seconds)[:_MOST_LANES]}
    lanes: list[str | None] = [one.id for one in play.players if one.id in longest]
    if play.activities or play.stoppages or any(one.player is None for one in play.breakdowns):
        lanes.insert(0, None)
    broad = [*play.spells, *play.activities, *play.stoppages, *play.other_games]
    bands = [
        (one, lanes.index(one.player), height)
        for episodes, height in ((broad, 0.8), (play.breakdowns, 0.4))
        for one in _from_start(episodes, play)
        if one.player in lanes
    ]
    caption = ""
    if sessions > _CLOSE_UPS:
        caption = f"Of {sessions} sessions, the {_CLOSE_UPS} with most breakdowns are drawn."
    if len(longest) < len(play.players):
        caption += f" Only the {len(longest)} ids that stayed longest are drawn."
    title = f"Roles over time: {play.name}" if play.name else "Roles over time"
    if bands:
        with section.chart(title, caption, 1.1 + 0.27 * len(lanes), wide=True) as figure:
            _draw(figure.subplots(), bands, ["Group" if one is None else one for one in lanes])


def _from_start(episodes: Iterable[Episode], play: GameSummary) -> list[Episode]:
    return [e._replace(start=e.start - play.start, end=e.end - play.start) for e in episodes]


def _draw(axes: Axes, bands: Sequence[Band], lanes: Sequence[str]) -> None:
    length = max(1.0, *(episode.end for episode, _, _ in bands))
    boxes = defaultdict(list)
    for (what, _, start, end), middle, height in bands:
        if what in _BREAKDOWNS:  # however brief, it must show
            end = max(end, start + length / 300)
        low, high = middle - height / 2, middle + height / 2
        boxes[what].append([(start, low), (end, low), (end, high), (start, high)])
    spare = cycle(colours.COLOURS)
    for what in (*(one for one in _STYLES if one in boxes), *sorted(boxes.keys() - _STYLES.keys())):
        label, colour = _STYLES.get(what) or (shortened(what), next(spare))
        is_breakdown, is_many = what in _BREAKDOWNS, len(boxes[what]) > 1000
        corners = list(np.array(boxes[what]))
        bars = PolyCollection(corners, facecolor=colour, label=label, rasterized=is_many)
        bars.set(zorder=1 + is_breakdown, edgecolor="white", linewidth=0.7 * is_breakdown)
        axes.add_collection(bars)
    axes.set_yticks(range(len(lanes)), [shortened(lane) for lane in lanes])
    axes.set(xlim=(0, length), ylim=(len(lanes) - 0.4, -0.6), xlabel="Minutes and seconds")
    axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 1.5, 3, 6, 10], integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda t, _: clock(t)))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.figure.legend(loc="outside upper center", ncols=6, fontsize=9, columnspacing=1.4)
