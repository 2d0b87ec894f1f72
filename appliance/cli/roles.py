"""`tagfloor roles`."""

from pathlib import Path
from typing import Any

import click

from appliance.cli.options import (
    FILE,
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
@click.option(
    "--taggers",
    type=click.IntRange(1, 100),
    help="How many there are.  [default: temporal infers it; or 1]",
)
@click.option("--using", type=FILE, help="For temporal: a model from `tagfloor fit-roles`.")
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
@click.option("--centre", type=FiniteRange(0, 180), help="For paper: c, in degrees.  [default: 60]")
@click.option(
    "--proximity/--no-proximity",
    default=None,
    help="For temporal, a switch is likelier where players meet. For paper, the term of its "
    "section 6.2.3.  [default: on for temporal]",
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
    from appliance.analysis.role_figures import guess_roles, role_figures, role_method, role_text
    from appliance.analysis.text import REPLAYED
    from appliance.behaviour.logged_roles import only_tag
    from appliance.behaviour.roles.preparing import prepare
    from appliance.behaviour.roles.scoring import usual_taggers
    from appliance.storage.tables.guesses import write_guesses
    from appliance.storage.tables.load_clips import load_clips

    method = role_method(**settings)
    if out:
        require_replaceable(out, "guessed roles")
    with progress("Reading", None):
        clips = load_clips(tracks, with_roles=True)
        of_tag = [one for one in map(only_tag, clips) if len(one.t)]
        if not of_tag:
            raise UserError(f"{tracks} holds only games without taggers, so it has no roles.")
        if left_out := sum(len(one.t) for one in clips) - sum(len(one.t) for one in of_tag):
            tell(f"Left out {left_out} rows of games without taggers.")
        games = prepare(of_tag, str(tracks), field, clean)
    guesses = []
    with progress("Recognising", len(games)) as on_progress:
        for guess in guess_roles(games, method):
            guesses.append(guess)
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
    if method.cut is None and counts and method.taggers not in (None, *counts):
        usual = min(counts)
        tell(f"The role column's usual number of taggers is {usual}. Give --taggers {usual}.")
    print_text(role_figures(method, guesses), as_json, role_text)


@click.command("fit-roles", epilog="Example: tagfloor fit-roles labelled.csv --out roles.npz")
@click.argument("tracks", type=FILE_OR_FOLDER)
@click.option("--out", type=NEW_FILE, required=True, help="The model file to write.")
def fit_roles(tracks: Path, out: Path) -> None:
    """Fit the temporal role model to your own labelled tracks.

    TRACKS is a tracks file with a role column, a game log, a folder of those or an export.
    """
    from appliance.analysis.role_figures import fit_role_model
    from appliance.storage.tables.load_clips import load_clips

    require_replaceable(out, "a role model")
    with progress("Fitting", None):
        fit_role_model(load_clips(tracks, with_roles=True), str(tracks)).save(out)
    tell(f"Saved {out}. Score it on other tracks, with `tagfloor roles --using {out}`.")
