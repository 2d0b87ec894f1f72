"""`tagfloor roles`."""

from pathlib import Path
from typing import Any

import click

from appliance.cli.options import (
    FILE_OR_FOLDER,
    NEW_FILE,
    FiniteRange,
    clean_option,
    field_option,
    json_option,
)
from appliance.cli.output import print_text, progress, tell
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_replaceable

_OWNERS = {"cues": "paper", "fall_off": "paper", "proximity": "temporal"}


@click.command(epilog="Example: tagfloor roles tracks.csv --field 6x3.3 --out guesses.csv")
@click.argument("tracks", type=FILE_OR_FOLDER)
@field_option
@click.option(
    "--model",
    type=click.Choice(["paper", "pairwise", "temporal"]),
    default="temporal",
    help="The tag paper's, a reconstruction of the one before it, or a filter over time.",
)
@click.option("--out", type=NEW_FILE, help="Write session,t,id,p_tagger,guess here.")
@click.option("--taggers", type=click.IntRange(1, 100), default=1, help="How many there are.")
@click.option(
    "--threshold",
    type=FiniteRange(0, 1),
    help="Call everyone above this probability a tagger.  [default: 0.8 for pairwise]",
)
@click.option(
    "--smooth/--live",
    default=None,
    help="Use later rows too, or only earlier ones.  [default: --live for temporal]",
)
@click.option(
    "--cues", type=click.Choice(["both", "boundary", "intention"]), help="For paper: one cue alone."
)
@click.option(
    "--fall-off", type=FiniteRange(-5, 0), help="For paper: a, per degree.  [default: -0.1]"
)
@click.option(
    "--proximity/--no-proximity",
    default=None,
    help="For temporal: whether a switch is likelier where players meet.  [default: it is]",
)
@clean_option
@json_option
def roles(
    tracks: Path,
    field: tuple[float, float] | None,
    out: Path | None,
    clean: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Recognise the tagger from how players move.

    TRACKS is a tracks file, a game log, a folder of those or an export. Where it has a role column,
    the guesses are scored against it.
    """
    from appliance.analysis.role_figures import role_figures, role_text
    from appliance.analysis.text import REPLAYED
    from appliance.behaviour.roles.offline import Method, recognise
    from appliance.behaviour.roles.preparing import prepare
    from appliance.behaviour.roles.scoring import usual_taggers
    from appliance.behaviour.roles.ticks import resample
    from appliance.storage.tables.guesses import write_guesses
    from appliance.storage.tables.load_clips import load_clips

    method = Method(**_given(settings))
    if out:
        require_replaceable(out, "guessed roles")
    with progress("Reading", None):
        games = prepare(load_clips(tracks, with_roles=True), str(tracks), field, clean)
    guesses = []
    with progress("Recognising", len(games)) as on_progress:
        for clip, bounds, _ in games:
            guesses.append((clip, *recognise(resample(clip), method, bounds)))
            on_progress(len(guesses))
        if out:
            write_guesses(out, guesses)
    if method.model == "paper" and not games[0].is_field_known:
        width, depth, *_ = games[0].bounds
        tell(
            f"Taking the field for {width:.1f} x {depth:.1f} m, from the tracks. --field gives it."
        )
    if any(clip.source == "recording" for clip, _, _ in games):
        tell(REPLAYED)
    counts = {usual_taggers(clip) for clip, _, _ in games if clip.role is not None}
    if method.cut is None and counts and method.taggers not in counts:
        usual = min(counts)
        tell(f"The role column's usual number of taggers is {usual}. Give --taggers {usual}.")
    print_text(role_figures(method, guesses), as_json, role_text)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given:
        option = f"--{name.replace('_', '-')}"
        if (owner := _OWNERS.get(name, given["model"])) != given["model"]:
            raise UserError(f"{option} is a setting of the {owner} model. Give --model {owner}.")
    return given
