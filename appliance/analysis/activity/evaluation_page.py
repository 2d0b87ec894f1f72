"""An evaluation as a page: the group paper's figures 1 to 4, for the user's own tracks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from appliance.analysis.activity.continuous import Tested
from appliance.analysis.activity.evaluation import ActivityEvaluation
from appliance.analysis.activity.projections import projections
from appliance.analysis.activity.tables import (
    confusion_tables,
    continuous_table,
    length_table,
    recall_table,
    session_table,
)
from appliance.analysis.colours import COLOURS, INK
from appliance.analysis.page import Facts, Page, PageSection, Text
from appliance.analysis.text import percent, shortened
from appliance.behaviour.activity.play import Play

_TIMELINE_SECONDS, _TIMELINE_ROWS = 300.0, 4
_FIRST_INSTANTS, _MOST_POINTS = 1000, 7000
_MARKERS = {"svm": "s", "dst": "o", "invariant": "D"}

Colours = dict[str, Any]


def evaluation_page(evaluation: ActivityEvaluation, source: str) -> Page:
    figures = evaluation.figures()
    classes, models = figures["classes"], figures["continuous"]["models"]
    palette = COLOURS if len(classes) <= len(COLOURS) else None
    spread = colormaps["turbo"](np.linspace(0, 1, len(classes)))
    colours = dict(zip(classes, palette or spread, strict=False))
    minutes = sum(play.seconds for play in evaluation.plays) / 60
    page = Page(
        "Group activity",
        f"{source}: {minutes:.1f} minutes and {len(classes)} activities. "
        f"The window of svm and dst is {figures['window']:g} s.",
    )
    section = page.section("Every instant", "Each label uses only that instant and those before.")
    section.add(*(Text(note, is_note=True) for note in evaluation.notes))
    accuracies = [(percent(one["accuracy"]), f"right by {kind}") for kind, one in models.items()]
    section.add(Facts(accuracies))
    section.add(continuous_table(figures))
    _add_timeline(section, evaluation, colours)
    section.add(recall_table(figures), *confusion_tables(figures))
    if len(evaluation.continuous.tested) > 1:
        section.add(session_table(figures))
    _add_positions(page.section("Positions"), evaluation.plays, colours)
    if evaluation.by_length:
        lead = "Each segment is cut out and classified alone. Each split trains new models."
        section = page.section("Whole segments", lead)
        _add_lengths(section, evaluation)
        section.add(length_table(figures))
    lead = "The first two principal components of the standardised features of svm and dst."
    _add_projections(page.section("Players against the group", lead), evaluation, colours)
    return page


def _add_timeline(section: PageSection, evaluation: ActivityEvaluation, colours: Colours) -> None:
    tested, kinds = evaluation.continuous.tested, evaluation.settings.kinds
    total = max(sum(one.play.seconds for one in tested), 1.0)
    rows = min(int(np.ceil(total / _TIMELINE_SECONDS)), _TIMELINE_ROWS)
    width = min(total / rows, 2 * _TIMELINE_SECONDS)
    caption = "Tested sessions end to end, parted by lines. Pale stretches are not scored."
    if rows * width < total - 1:
        caption += f" These are the first {rows * width / 60:.0f} of {total / 60:.0f} minutes."
    height = 0.9 + rows * (0.45 + 0.24 * (len(kinds) + 1)) + 0.2 * (len(colours) // 6)
    with section.chart("Timeline", caption, height, wide=True) as figure:
        for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
            begins = 0.0
            for one in tested:
                if row * width - one.play.seconds < begins < (row + 1) * width:
                    _draw_bands(axes, one, begins, colours)
                begins += one.play.seconds
            axes.set(xlim=(row * width, (row + 1) * width), ylim=(len(kinds) + 0.6, -0.6))
            axes.set_yticks(range(len(kinds) + 1), ["true", *kinds])
            axes.tick_params(left=False)
            axes.spines["left"].set_visible(False)
        axes.set_xlabel("seconds")
        _add_legend(figure, colours, 6)


def _draw_bands(axes: Axes, tested: Tested, begins: float, colours: Colours) -> None:
    play = tested.play
    times = play.times - play.times[0] + begins

    def bars(spans: Sequence[tuple[int, int]]) -> list[tuple[float, float]]:
        return [(times[a], times[b - 1] - times[a] + play.period) for a, b in spans]

    for band, labels in enumerate([play.labels, *tested.guesses.values()]):
        spans = [span for span in play.spans(labels) if labels[span[0]]]
        shades = [colours[labels[first]] for first, _ in spans]
        axes.broken_barh(bars(spans), (band - 0.4, 0.8), facecolors=shades, linewidth=0)
    unscored = [span for span in play.spans(tested.is_scored) if not tested.is_scored[span[0]]]
    axes.broken_barh(bars(unscored), (-0.5, band + 1), color="white", alpha=0.7, linewidth=0)
    if begins:
        axes.axvline(begins, color=INK, linewidth=0.8)


def _add_positions(section: PageSection, plays: Sequence[Play], colours: Colours) -> None:
    def draw(axes: Axes, places: Any, seats: Any) -> None:
        some = slice(None, None, 1 + len(seats) // _MOST_POINTS)
        shades = np.array(COLOURS)[seats[some] % len(COLOURS)]
        axes.scatter(places[some, 0], places[some, 1], s=3, c=shades, linewidths=0, rasterized=True)
        axes.set(aspect="equal", xlabel="x, m", ylabel="y, m")

    start = plays[0].cut(0, min(_FIRST_INSTANTS, len(plays[0].times)))
    caption = f"The first {len(start.times):,} instants, with a colour for each player."
    with section.chart("The players' paths", caption, 3.6, wide=True) as figure:
        draw(figure.subplots(), start.places[start.seats >= 0], start.seats[start.seats >= 0])
    places = np.vstack([play.places for play in plays])
    seats = np.concatenate([play.seats for play in plays])
    labels = np.concatenate([play.labels[play.instants] for play in plays])
    rows, caption = -(-len(colours) // 3), "Where each player is during each activity."
    with section.chart("Positions by activity", caption, 2.4 * rows, wide=True) as figure:
        panels = figure.subplots(rows, 3, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, name in zip(panels, colours, strict=False):
            own = (labels == name) & (seats >= 0)
            draw(axes, places[own], seats[own])
            axes.set_title(shortened(name))
        for axes in panels[len(colours) :]:
            axes.set_visible(False)


def _add_lengths(section: PageSection, evaluation: ActivityEvaluation) -> None:
    lengths = [one.seconds for one in evaluation.by_length]
    caption = "Bands are one standard deviation over the splits."
    with section.chart("Accuracy against least length", caption, height=3.3) as figure:
        axes = figure.subplots()
        for kind in evaluation.settings.kinds:
            runs = 100 * np.array([one.accuracies[kind] for one in evaluation.by_length])
            mean, deviation = runs.mean(axis=1), runs.std(axis=1)
            (line,) = axes.plot(lengths, mean, marker=_MARKERS[kind], label=kind, clip_on=False)
            band = mean - deviation, np.minimum(mean + deviation, 100)
            axes.fill_between(lengths, *band, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(xlabel="least length of a segment, s", ylabel="segments right, %")
        axes.set_ylim(top=100)
        axes.grid(axis="y")
        figure.legend(loc="outside upper center", ncols=3)


def _add_projections(
    section: PageSection, evaluation: ActivityEvaluation, colours: Colours
) -> None:
    texts = (
        ("Individuals", "A point is one player at one instant."),
        ("The group", "A point is all players at one instant, as one vector."),
    )
    both = projections(evaluation.plays, evaluation.settings.window)
    for (title, caption), one in zip(texts, both, strict=True):
        with section.chart(title, caption, height=4.2 + 0.2 * (len(colours) // 3)) as figure:
            axes, shades = figure.subplots(), [colours[name] for name in one.labels]
            x, y = one.points.T
            axes.scatter(x, y, s=6, c=shades, alpha=0.7, linewidths=0, rasterized=True)
            first, second = (f"{percent(share, 0)} of the variance" for share in one.shares)
            axes.set(xlabel=f"first component, {first}", ylabel=f"second, {second}")
            _add_legend(figure, colours, 3)


def _add_legend(figure: Figure, colours: Colours, columns: int) -> None:
    names = [shortened(name, 20) for name in colours]
    patches = [Patch(color=colour) for colour in colours.values()]
    figure.legend(patches, names, loc="outside upper center", ncols=columns, handlelength=1)
