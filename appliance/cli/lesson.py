"""The options that say what `tagfloor activity` is to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import FILE, FILE_OR_FOLDER
from appliance.cli.output import progress, tell
from appliance.model.errors import UserError

if TYPE_CHECKING:
    from appliance.behaviour.activity.play import Play

tracks_argument = click.argument("tracks", type=FILE_OR_FOLDER)
team_option = click.option(
    "--team",
    "teams",
    multiple=True,
    metavar="NAME",
    help="Whose activity it is, in tracks with a team column. Repeat it if sessions differ.",
)
_LESSON_OPTIONS = (
    tracks_argument,
    click.option(
        "--labels", type=FILE, help="A start,end,activity file, in place of the activity column."
    ),
    click.option(
        "--merge", "merges", multiple=True, metavar="NEW=OLD,OLD", help="Make one class of several."
    ),
    click.option("--drop", "drops", multiple=True, metavar="NAME", help="Leave a class out."),
    team_option,
    click.option("--roles", is_flag=True, help="Let invariant use who the tagger is."),
)


def lesson_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_LESSON_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Lesson:
    tracks: Path
    labels: Path | None
    merges: Sequence[str]
    drops: Sequence[str]
    teams: Sequence[str]
    roles: bool

    @property
    def inputs(self) -> list[Path]:
        return [self.tracks, self.labels] if self.labels else [self.tracks]

    def plays(self) -> list["Play"]:
        from appliance.behaviour.activity.classes import renamed
        from appliance.behaviour.activity.from_clips import check_seconds, play_of
        from appliance.storage.tables.labels import with_labels
        from appliance.storage.tables.load_clips import load_clips

        names = self._new_names()
        with progress("Reading", None):
            clips = load_clips(self.tracks, self.roles)
        if self.roles and all(clip.role is None for clip in clips):
            raise UserError(f"{self.tracks} has no roles. Add a role column, or leave out --roles.")
        if self.labels:
            clips = with_labels(clips, self.labels)
        plays = [play_of(clip, self.teams) for clip in clips]
        check_seconds(plays)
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
