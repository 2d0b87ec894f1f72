"""`tagfloor activity`."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from appliance.cli.options import (
    FILE,
    FILE_OR_FOLDER,
    NEW_FILE,
    NEW_FOLDER,
    Seconds,
    json_option,
    require_analysis,
)
from appliance.cli.output import print_text, progress, tell
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_replaceable

if TYPE_CHECKING:
    from appliance.analysis.page import PageTable
    from appliance.behaviour.activity.play import Play

_KINDS = ("svm", "dst", "invariant")
_MOST_JOBS = 8  # by default, since each takes a few hundred MB

_tracks_argument = click.argument("tracks", type=FILE_OR_FOLDER)
_team_option = click.option(
    "--team",
    "teams",
    multiple=True,
    metavar="NAME",
    help="Whose activity it is, in tracks with a team column. Repeat it if sessions differ.",
)
_TRAINING_OPTIONS = (
    _tracks_argument,
    click.option(
        "--labels", type=FILE, help="A start,end,activity file, in place of the activity column."
    ),
    click.option(
        "--merge", "merges", multiple=True, metavar="NEW=OLD,OLD", help="Make one class of several."
    ),
    click.option("--drop", "drops", multiple=True, metavar="NAME", help="Leave a class out."),
    _team_option,
    click.option("--roles", is_flag=True, help="Let invariant use who the tagger is."),
)

_window_option = click.option(
    "--window", type=Seconds(), default=4.0, help="Over which svm and dst measure movement."
)


def _training_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_TRAINING_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class TrainingOptions:
    tracks: Path
    labels: Path | None
    merges: Sequence[str]
    drops: Sequence[str]
    teams: Sequence[str]
    roles: bool

    def plays(self) -> list["Play"]:
        from appliance.behaviour.activity.from_clips import plays_of, renamed
        from appliance.storage.tables.labels import with_labels
        from appliance.storage.tables.load_clips import load_clips

        names = self._new_names()
        with progress("Reading", None):
            clips = load_clips(self.tracks, self.roles)
        if self.roles and all(clip.role is None for clip in clips):
            raise UserError(f"{self.tracks} has no roles. Add a role column, or leave out --roles.")
        if self.labels:
            clips = with_labels(clips, self.labels)
        plays = plays_of(clips, self.teams, str(self.tracks))
        if not self.teams and (teams := sorted({play.team for play in plays} - {""})):
            tell(f"The activity is taken to be that of {', '.join(teams)}; --team names another.")
        return renamed(plays, names)

    def _new_names(self) -> dict[str, str]:
        pairs = [(name.strip(), "") for name in self.drops]
        for merge in self.merges:
            new, _, olds = merge.partition("=")
            if not new.strip() or not olds.strip():
                raise UserError(f"--merge {merge} is not NEW=OLD,OLD, as in attack=build_up,shot.")
            pairs += [(old.strip(), new.strip()) for old in olds.split(",")]
        if len({old.casefold() for old, _ in pairs}) < len(pairs):
            raise UserError("--merge and --drop name an activity twice. Name each once.")
        return dict(pairs)


@click.group(epilog="Example: tagfloor activity train match.csv --out match.npz")
def activity() -> None:
    """Learn, label and evaluate what a group is doing.

    TRACKS is a tracks file, a game log or a folder of game logs.
    """


@activity.command(
    epilog="Example: tagfloor activity train match.csv --drop timeout --out match.npz"
)
@_training_options
@click.option("--model", "kind", type=click.Choice(_KINDS), default="invariant", help="Its kind.")
@_window_option
@click.option("--anywhere", is_flag=True, help="Hide place and direction from invariant.")
@click.option("--out", type=NEW_FILE, required=True, help="The model file to write.")
@json_option
def train(kind: str, window: float, anywhere: bool, out: Path, as_json: bool, **given: Any) -> None:
    """Learn group activities from labelled tracks."""
    require_analysis("activity train", "sklearn")
    options = TrainingOptions(**given)
    require_replaceable(out, "an activity model")
    if kind != "invariant" and (anywhere or options.roles):
        raise UserError("--anywhere and --roles are for --model invariant. Leave them out.")
    plays = options.plays()

    from appliance.analysis.activity.training import train as train_model
    from appliance.storage.models.activity import save_model

    with progress("Training", None):
        model = train_model(kind, plays, window, anywhere)
    save_model(out, model)
    _print_counts("Trained {model} on {frames} instants", kind, [p.labels for p in plays], as_json)


@activity.command(epilog="Example: tagfloor activity label game.csv --using match.npz --out a.csv")
@_tracks_argument
@click.option("--using", type=FILE, help="The model.  [default: the playground's shipped one]")
@_team_option
@click.option("--out", type=NEW_FILE, required=True, help="Where to write session,t,activity.")
@json_option
def label(tracks: Path, using: Path | None, teams: Sequence[str], out: Path, as_json: bool) -> None:
    """Label each instant, from that instant and those before it."""
    from appliance.behaviour.activity import labelling
    from appliance.storage.models.activity import SHIPPED, load_model
    from appliance.storage.tables.labels import write_labels
    from appliance.storage.tables.load_clips import load_clips

    require_replaceable(out, "labels from `activity label`")
    model = load_model(using or SHIPPED)
    uses_roles = getattr(model, "uses_roles", False)
    with progress("Reading", None):
        clips = load_clips(tracks, with_roles=uses_roles)
        plays = labelling.plays_for(model, clips, teams, str(tracks))
    if uses_roles and any(clip.role is None for clip in clips):
        tell("The model learnt with roles, and these tracks lack them, so it may do worse.")
    del clips
    sessions = []
    with progress("Labelling", len(plays)) as on_progress:
        for play in plays:
            sessions.append((play.name, play.times, labelling.label(model, play)))
            on_progress(len(sessions))
    write_labels(out, sessions)
    found = [labels for _, _, labels in sessions]
    _print_counts("Labelled {frames} instants by {model}", model.kind, found, as_json)


@activity.command(epilog="Example: tagfloor activity evaluate match.csv --window 1 --runs 20")
@_training_options
@click.option(
    "--model", "kinds", type=click.Choice(_KINDS), multiple=True, help="One to try.  [default: all]"
)
@_window_option
@click.option(
    "--runs",
    type=click.IntRange(0, 1000),
    default=5,
    help="Splits at each length. The paper has 100.",
)
@click.option(
    "--min-length",
    "lengths",
    type=Seconds(),
    multiple=True,
    help="A least length of segment to try.  [default: eight, from 1 to 2.75 windows]",
)
@click.option("--leave-one-out", is_flag=True, help="Score each session by training on the others.")
@click.option("--using", type=FILE, help="Score this saved model, and train none.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Chooses the splits.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes.  [default: one a core, to 8]")
@click.option("--out", type=NEW_FILE, default="activity.html", help="The page to write.")
@click.option("--figures", "folder", type=NEW_FOLDER, help="Also save each figure here, as SVG.")
@json_option
def evaluate(
    kinds: Sequence[str],
    window: float,
    runs: int,
    lengths: Sequence[float],
    leave_one_out: bool,
    using: Path | None,
    seed: int,
    jobs: int | None,
    out: Path,
    folder: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Run the group paper's experiments on labelled tracks."""
    require_analysis("activity evaluate", "sklearn", "matplotlib", "jinja2")
    require_replaceable(out, "a page")
    if using and (kinds or lengths or leave_one_out):
        raise UserError(
            "--using trains nothing. Leave out --model, --min-length and --leave-one-out."
        )
    from appliance.analysis.activity.training import check_window
    from appliance.storage.models.activity import load_model

    check_window(window)
    model = load_model(using) if using else None
    if getattr(model, "uses_roles", False) and not given["roles"]:
        tell("The model learnt with roles. Give --roles if these tracks have them.")
    options = TrainingOptions(**given)
    plays = options.plays()

    from appliance.analysis.activity import evaluation, tables
    from appliance.analysis.activity.by_segment import PAPER_LENGTHS, SegmentExperiment
    from appliance.analysis.activity.evaluation_page import evaluation_page

    kinds = [kind for kind in _KINDS if kind in kinds or not kinds]
    lengths = lengths or [round(window * windows, 6) for windows in PAPER_LENGTHS]
    jobs = jobs or min(len(os.sched_getaffinity(0)), _MOST_JOBS)
    with progress("Evaluating", 1.0) as on_progress:
        settings = SegmentExperiment(kinds, window, lengths, runs, seed)
        if model:
            results = evaluation.evaluate_saved(model, plays, window)
        else:
            results = evaluation.evaluate(plays, settings, jobs, on_progress, leave_one_out)
    figures = results.figures()
    if as_json:
        click.echo(json.dumps(figures, indent=2))
    else:
        _print_table(tables.continuous_table(figures))
        _print_table(tables.confusion_tables(figures)[-1])
        _print_table(tables.length_table(figures))
    page = evaluation_page(results, options.tracks.resolve().name)
    page.save(out)
    if folder:
        page.save_charts(folder)
    tell("\n".join([*results.notes, f"Saved {out}"]))


def _print_counts(heading: str, kind: str, labels: Sequence[Any], as_json: bool) -> None:
    counts = Counter(name for some in labels for name in some.tolist() if name).most_common()
    figures = {"model": kind, "frames": sum(count for _, count in counts), "classes": dict(counts)}
    listed = ", ".join(f"{name} {count}" for name, count in counts)
    print_text(figures, as_json, lambda _: f"{heading.format_map(figures)}: {listed}.")


def _print_table(table: "PageTable") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    if table.rows:
        columns = (Column(head, justify="right") for head in table.heads[1:])
        grid = Table(
            table.heads[0], *columns, title=table.title, title_justify="left", box=box.SIMPLE
        )
        for row in table.rows:
            grid.add_row(*map(str, row))
        Console(markup=False, highlight=False).print(grid, table.caption, "")
