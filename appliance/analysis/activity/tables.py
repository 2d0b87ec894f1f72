"""An evaluation's tables, for its page and for the terminal."""

from typing import Any

from appliance.analysis.page import PageTable
from appliance.analysis.text import percent

_SPLITS = {
    "session": "Trained on the first half of the sessions, and scored on the rest",
    "segment": "Trained on a random half of the segments, and scored on the rest",
    "leave-one-out": "Each session is scored by models that were trained on all the others",
    "saved": "The saved model, scored on all of these tracks",
}


def continuous_table(figures: dict[str, Any]) -> PageTable:
    continuous = figures["continuous"]
    models = continuous["models"]
    baseline, frames = models.get("svm", {}).get("errors"), next(iter(models.values()))["frames"]
    rows = [
        [
            kind,
            percent(one["accuracy"]),
            percent(one["errors"] / baseline if baseline else None, 0),
            percent(one["mean_recall"]),
            "" if one["median_delay_s"] is None else f"{one['median_delay_s']:.1f} s",
            f"{one['changes_a_minute']:.1f}",
        ]
        for kind, one in models.items()
    ]
    return PageTable(
        "Continuous labelling",
        ["Model", "Right", "Errors, of svm's", "Mean recall", "Median delay", "Changes a minute"],
        rows,
        f"{_SPLITS[continuous['split']]}: {frames:,} instants. The true activity changes "
        f"{continuous['true_changes_a_minute']:.1f} times a minute. The delay is from a change "
        "to its first right label. Always giving the commonest would be "
        f"{percent(continuous['commonest_share'])} right.",
        wide=True,
    )


def recall_table(figures: dict[str, Any]) -> PageTable:
    recalls = {kind: one["recall"] for kind, one in figures["continuous"]["models"].items()}
    rows = [
        [name, *(percent(recall.get(name)) for recall in recalls.values())]
        for name in figures["classes"]
    ]
    caption = "The share of each activity's test instants that got its label."
    return PageTable("Recall", ["Activity", *recalls], rows, caption, wide=True)


def confusion_tables(figures: dict[str, Any]) -> list[PageTable]:
    classes, caption = figures["classes"], "Instants, with a column for each label given."
    return [
        PageTable(
            f"Confusion matrix: {kind}",
            ["True activity", *classes],
            [
                [truth, *(f"{given.get(name, 0):,}" for name in classes)]
                for truth, given in one["confusion"].items()
            ],
            caption,
            wide=True,
        )
        for kind, one in figures["continuous"]["models"].items()
    ]


def session_table(figures: dict[str, Any]) -> PageTable:
    kinds, sessions = figures["continuous"]["models"], figures["continuous"]["sessions"]
    rows = [[one["session"], *(percent(one[kind]) for kind in kinds)] for one in sessions]
    return PageTable("Right in each tested session", ["Session", *kinds], rows, wide=True)


def length_table(figures: dict[str, Any]) -> PageTable:
    rows = []
    for one in figures["segments"]:
        scores = one["models"].values()
        cells = (f"{100 * score['accuracy']:.1f} ± {100 * score['sd']:.1f}" for score in scores)
        rows.append([f"{one['min_seconds']:g} s", one["segments"], *cells])
    return PageTable(
        "Whole segments",
        ["At least", "Segments", *figures["continuous"]["models"]],
        rows,
        f"Per cent right: mean and standard deviation of {figures['runs']} random 50/50 splits.",
    )
