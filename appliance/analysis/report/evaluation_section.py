"""The page's sections on how well roles are recognised."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from appliance.analysis.colours import AMBER, BLUE, GREEN, GREY, INK, RED
from appliance.analysis.page import Page, PageSection, PageTable, Text
from appliance.analysis.report.evaluation import (
    COMPARED,
    FALL_OFFS,
    METHODS,
    OFFSETS,
    THRESHOLDS,
    RoleEvaluation,
)
from appliance.analysis.text import percent, shortened
from appliance.behaviour.roles.paper import FALL_OFF, Bounds, boundary_response, tagging_intention
from appliance.behaviour.roles.scoring import REACTION_SECONDS, Score

_COLOURS = {"pairwise": GREY, "paper": AMBER, "temporal": GREEN}
_RATES = ("Accuracy", "Tagger precision", "Tagger recall", "Runner precision", "Runner recall")
_MOST_NAMED_SESSIONS = 45


def add_evaluation(page: Page, evaluation: RoleEvaluation) -> None:
    section = page.section(
        "Role recognition",
        "Each model guesses roles from positions alone, and is scored against the assigned roles. "
        "“paper” is Moreno and Poppe's model, “pairwise” a reconstruction of their earlier one, "
        "and “temporal” is tagfloor's filter.",
    )
    if evaluation.taggers != {1}:
        section.add(Text("The models are told how many taggers a session usually has.", True))
    _errors(section, evaluation)
    section.add(_comparison_table(evaluation))
    section.add(*(_confusion_table(name, evaluation.total(name)) for name in COMPARED))
    _sessions(section, evaluation)
    if evaluation.tags:
        for name in COMPARED:
            _around_tag(section, evaluation, name)
    section = page.section(
        "The paper's model in detail",
        "How its result depends on its cues and its settings. The published figures quoted here "
        "are from the authors' iTag corpus of three adults, and not from these tracks.",
    )
    _ablation(section, evaluation)
    _thresholds(section, evaluation)
    _fall_off(section, evaluation)
    _boundary(section)
    _intention(section)


def _accuracy(score: Score) -> float:
    return np.nan if score.confusion.accuracy is None else score.confusion.accuracy


def _rates(score: Score) -> list[str]:
    confusion = score.confusion
    rates = confusion.accuracy, *confusion.tagger.values(), *confusion.runner.values()
    return [percent(rate) for rate in rates]


def _comparison_table(evaluation: RoleEvaluation) -> PageTable:
    baselines = evaluation.total("paper").baselines
    return PageTable(
        "Model comparison",
        ("Model", "Looks ahead", *_RATES),
        [(name, _look_ahead(name), *_rates(evaluation.total(name))) for name in METHODS],
        f"Every player in every frame counts once. A tagger drawn at random scores "
        f"{percent(baselines['random'])}, and calling everyone a runner "
        f"{percent(baselines['all_runners'])}. A threshold rule picks any number of taggers.",
        wide=True,
        text_columns=2,
    )


def _look_ahead(name: str) -> str:
    method = METHODS[name]
    return "To the end" if method.smooth else "0.15 s" if method.looks_ahead else "No"


def _as_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 2):g}%"))
    axes.grid(axis="y")


def _errors(section: PageSection, evaluation: RoleEvaluation) -> None:
    names = [name for name, method in METHODS.items() if method.cut is None]
    scores = [evaluation.total(name) for name in names]
    panels = {
        "All frames": [score.wrong for score in scores],
        f"Outside the {REACTION_SECONDS} s after each tag": [s.wrong_when_settled for s in scores],
    }
    caption = (
        f"Shorter is better, and a guess at random is wrong in "
        f"{percent(1 - (scores[0].chance or 0))} of frames. "
        "Just after a tag, players have not yet taken up their new roles."
    )
    with section.chart("Frames with the wrong tagger", caption, 2.3, wide=True) as figure:
        both = figure.subplots(1, 2, sharex=True, sharey=True)
        for axes, (title, shares) in zip(both, panels.items(), strict=True):
            colours = [_COLOURS[METHODS[name].model] for name in names]
            bars = axes.barh(names, [share or 0 for share in shares], 0.65, color=colours)
            axes.bar_label(bars, [percent(share) for share in shares], padding=4)
            axes.set(title=title, xticks=[], xmargin=0.15)
            axes.spines["bottom"].set_visible(False)
        both[0].invert_yaxis()


def _confusion_table(name: str, score: Score) -> PageTable:
    counts = [f"{count:,}" for count in score.confusion]
    rows = [("Guessed tagger", *counts[:2]), ("Guessed runner", *counts[2:])]
    return PageTable(f"Confusion matrix: {name}", ("", "Is tagger", "Is runner"), rows)


def _sessions(section: PageSection, evaluation: RoleEvaluation) -> None:
    names, places = evaluation.sessions, np.arange(1, len(evaluation.sessions) + 1)
    caption = "A session far below the rest may be one whose players ignored the assigned roles."
    if len(names) > 1:
        with section.chart("Accuracy in each session", caption, 3.3, wide=True) as figure:
            axes = figure.subplots()
            for name in COMPARED:
                accuracies = [_accuracy(score) for score in evaluation.scores[name]]
                axes.plot(places, accuracies, "o", color=_COLOURS[name], label=name)
            chance = [score.baselines["random"] or np.nan for score in evaluation.scores["paper"]]
            axes.plot(places, chance, "_", color=GREY, markersize=10, label="a random tagger")
            if len(names) <= _MOST_NAMED_SESSIONS:
                labels = [shortened(name) for name in names]
                axes.set_xticks(places, labels, rotation=40, ha="right", rotation_mode="anchor")
            else:
                axes.set_xlabel("Session, in the order of the table")
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
            axes.set_xlim(0.4, len(names) + 0.6)
            _as_percent(axes)
        scores = zip(names, *(evaluation.scores[name] for name in COMPARED), strict=True)
        rows = [(name, *_rates(one)[:3], *_rates(other)[:3]) for name, one, other in scores]
        heads = [f"{name}: {rate.lower()}" for name in COMPARED for rate in _RATES[:3]]
        section.add(PageTable("Results per session", ("Session", *heads), rows, wide=True))


def _around_tag(section: PageSection, evaluation: RoleEvaluation, name: str) -> None:
    new, former = evaluation.around_tag(name)
    caption = f"The mean over {evaluation.tags:,} tags. "
    if len(overtakes := np.flatnonzero((new > former) & (OFFSETS >= 0))):
        caption += f"The new tagger is the likelier from {OFFSETS[overtakes[0]]:.2f} s on. "
    caption += f"The first {REACTION_SECONDS} s are shaded."
    with section.chart(f"Probability around a tag: {name}", caption) as figure:
        axes = figure.subplots()
        axes.axvspan(0, REACTION_SECONDS, color=GREY, alpha=0.15, linewidth=0)
        axes.plot(OFFSETS, former, color=BLUE, linewidth=2, label="Former tagger")
        axes.plot(OFFSETS, new, color=RED, linewidth=2, label="New tagger")
        axes.set(xlim=(-2, 2), ylim=(0, 1), xlabel="Seconds from the tag", ylabel="P(tagger)")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        axes.grid(axis="y")


def _ablation(section: PageSection, evaluation: RoleEvaluation) -> None:
    names = ["Boundary\nresponse", "Tagging\nintention", "Both"]
    keys = (("cues", "boundary"), ("cues", "intention"), "paper")
    accuracies = [_accuracy(evaluation.total(key)) for key in keys]
    caption = "Accuracy with each cue alone. Published: 69.52 %, 76.59 % and 77.96 %."
    with section.chart("Cue ablation", caption) as figure:
        axes = figure.subplots()
        bars = axes.bar(names, accuracies, 0.55, color=AMBER)
        axes.bar_label(bars, [percent(accuracy) for accuracy in accuracies], padding=3)
        chance = evaluation.total("paper").baselines["random"] or 0
        axes.axhline(chance, color=INK, linestyle="dashed", linewidth=1, label="A random tagger")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1))
        axes.set_ylim(0, 1.05)
        _as_percent(axes)


def _thresholds(section: PageSection, evaluation: RoleEvaluation) -> None:
    curves = {
        name: [_accuracy(evaluation.total((name, threshold))) for threshold in THRESHOLDS]
        for name in COMPARED
    }
    best = THRESHOLDS[int(np.argmax(curves["paper"]))]
    caption = (
        "Accuracy when everyone above the threshold is called a tagger. The paper's model does "
        f"best here at {best:g}. Published: best at 0.85."
    )
    with section.chart("Threshold sweep", caption) as figure:
        axes = figure.subplots()
        for name, accuracies in curves.items():
            axes.plot(THRESHOLDS, accuracies, "o-", markersize=4, color=_COLOURS[name], label=name)
        axes.set(xlim=(0, 1), xlabel="Threshold")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        _as_percent(axes)


def _fall_off(section: PageSection, evaluation: RoleEvaluation) -> None:
    accuracies = [_accuracy(evaluation.total(("a", a))) for a in FALL_OFFS]
    best = FALL_OFFS[int(np.argmax(accuracies))]
    caption = (
        f"Accuracy for each fall-off rate. It is best here at {best:g}. "
        f"Published: best at {FALL_OFF}, which the rest of this page uses."
    )
    with section.chart("Sweep of a", caption) as figure:
        axes = figure.subplots()
        axes.plot([f"{a:g}" for a in FALL_OFFS], accuracies, "o-", color=AMBER)
        axes.set_xlabel("a, per degree")
        _as_percent(axes)


def _boundary(section: PageSection) -> None:
    caption = "How likely a tagger is at each place, on the paper's field. It is the model's own."
    with section.chart("Boundary response", caption) as figure:
        axes, (x, y) = (
            figure.subplots(),
            np.meshgrid(np.linspace(0, 6, 61), np.linspace(0, 3.3, 61)),
        )
        response = boundary_response(np.column_stack([x.ravel(), y.ravel()]), Bounds(6, 3.3))
        levels = axes.contourf(
            x, y, response.reshape(x.shape), np.linspace(0, 1, 11), cmap="YlOrBr"
        )
        figure.colorbar(levels, cax=axes.inset_axes((1.03, 0, 0.03, 1)))
        axes.set(aspect="equal", xlabel="x, m", ylabel="y, m")


def _intention(section: PageSection) -> None:
    caption = "The curve that a shapes. It is the model's own, and does not depend on these tracks."
    with section.chart("Tagging intention", caption) as figure:
        axes, degrees = figure.subplots(), np.linspace(0, 180, 181)
        for a, colour, line in ((-0.02, GREY, "dotted"), (FALL_OFF, AMBER, "-"), (-1, GREY, "--")):
            theta = tagging_intention(degrees, np.ones_like(degrees), a)
            axes.plot(degrees, theta, color=colour, linestyle=line, label=f"a = {a:g}")
        axes.set(xlim=(0, 180), xticks=range(0, 181, 30), xlabel="Degrees from another player")
        axes.legend()
        axes.grid(axis="y")
