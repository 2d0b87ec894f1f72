"""What `import tagfloor` offers: the analysis commands' work, with DataFrames in and out."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from appliance.behaviour.units import doubts, require_known_units
from appliance.model.clips import Clip
from appliance.model.errors import UserError
from appliance.storage.tables.frames import FrameTable, clips_in, frame_of
from appliance.storage.tables.load_clips import load_with_any_roles
from appliance.storage.tables.published import Layout, read_published
from appliance.storage.tables.tracks import OtherRoles, UnknownRole, clips_of

if TYPE_CHECKING:  # the functions import their models when called, since numba is slow to load
    from appliance.storage.models.roles import RoleModel

_SOURCE = "the DataFrame"
_PAIR = TypeAdapter(tuple[FiniteFloat, FiniteFloat])

logger = logging.getLogger(__name__)


def read_tracks(path: str | Path) -> pd.DataFrame:
    """A tracks file, a game log, a folder of those or an export, in order of session, t and id."""
    from appliance.behaviour.logged_roles import with_logged_roles

    clips = load_with_any_roles(Path(path))
    require_known_units(clips, str(path))
    return frame_of([with_logged_roles(clip) for clip in clips])


def import_tracks(
    path: str | Path,
    *,
    columns: Mapping[str, str | int] | None = None,
    fps: float | None = None,
    unit: str | None = None,
    scale: tuple[float, float] | None = None,
    origin: tuple[float, float] | None = None,
    drop_ids: Sequence[str | int] | str = (),
    tagger: str | None = None,
) -> pd.DataFrame:
    """A published table as tracks. The arguments are the options of `tagfloor import`."""
    names = {name: str(column) for name, column in (columns or {}).items()}
    dropped = [drop_ids] if isinstance(drop_ids, str) else [*map(str, drop_ids)]
    layout = Layout(
        names, fps, unit, _pair("scale", scale), _pair("origin", origin), dropped, tagger
    )
    frame, knows_seconds = read_published(Path(path), layout)
    try:
        clips, _ = clips_of(FrameTable(frame, True, str(path), "line"))
    except UnknownRole as error:
        if "role" in names or not isinstance(error, OtherRoles):
            raise UserError(f"{error} Or say which word means the tagger, by --tagger.") from None
        logger.warning("%s The role column is left out.", error)
        clips, _ = clips_of(FrameTable(frame, False, str(path), "line"))
    doubted = doubts(clips, str(path))
    is_known = {"t": knows_seconds} | dict.fromkeys(("xy", "scale"), bool(unit or scale))
    for name, doubt in doubted.items():
        if not (is_known.get(name) or (name != "speed" and clips[0].has_stated_units)):
            raise UserError(doubt)
    return frame_of([replace(clip, has_stated_units=bool(doubted)) for clip in clips])


def track(recording: str | Path, site: str | Path | None = None) -> pd.DataFrame:
    """The people in a recording, as `tagfloor track` finds them. Damaged frames raise warnings."""
    from warnings import warn

    from appliance.replay.tracking import Replay, open_recording
    from appliance.storage.tables.tracks import COLUMNS

    replay = Replay(open_recording(Path(recording), Path(site) if site else None))
    rows = [
        (t, str(one.id), one.x, one.y, one.vx, one.vy, one.measured)
        for t, tracks in replay.instants(lambda damage: warn(damage, stacklevel=2))
        for one in tracks
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS))


def roles(
    tracks: pd.DataFrame,
    model: str = "temporal",
    *,
    using: "RoleModel | str | Path | None" = None,
    field: tuple[float, float] | None = None,
    taggers: int | None = None,
    threshold: float | None = None,
    smooth: bool | None = None,
    cues: str | None = None,
    fall_off: float | None = None,
    centre: float | None = None,
    proximity: bool | None = None,
) -> pd.DataFrame:
    """`p_tagger` and `guess` for each row of the tracks, under the same index.

    The arguments are the options of `tagfloor roles`. A row with no position gets NaN and "".
    """
    from appliance.analysis.role_figures import guess_roles, role_method
    from appliance.behaviour.roles.preparing import prepare

    settings = {"cues": cues, "fall_off": fall_off, "centre": centre, "proximity": proximity}
    method = role_method(
        model, using, taggers=taggers, threshold=threshold, smooth=smooth, **settings
    )
    clips, places = clips_in(tracks, with_roles=False)
    _, p_tagger, is_tagger = zip(
        *guess_roles(prepare(clips, _SOURCE, _pair("field", field), False), method), strict=True
    )
    guesses = np.where(np.concatenate(is_tagger), "tagger", "runner")
    return tracks[[name for name in tracks if str(name).lower() in ("session", "t", "id")]].assign(
        p_tagger=np.append(np.concatenate(p_tagger), np.nan)[places],
        guess=np.append(guesses, "")[places],
    )


def fit_roles(tracks: pd.DataFrame) -> "RoleModel":
    """The temporal model, fitted to tracks with a role column. `roles` takes it as `using`."""
    from appliance.analysis.role_figures import fit_role_model

    return fit_role_model(clips_in(tracks, with_roles=True)[0], _SOURCE)


def train_activity(
    tracks: pd.DataFrame,
    out: str | Path,
    model: str = "invariant",
    *,
    team: str | None = None,
    window: float = 4.0,
    anywhere: bool = False,
) -> None:
    """Learns the tracks' activity column, and saves the model as `tagfloor activity train` does."""
    from appliance.analysis.activity.training import train
    from appliance.behaviour.activity.from_clips import plays_of
    from appliance.storage.files.overwriting import require_replaceable
    from appliance.storage.models.activity import save_model

    require_replaceable(Path(out), "an activity model")
    plays = plays_of(clips_in(tracks, with_roles=False)[0], [team] if team else [], _SOURCE)
    save_model(Path(out), train(model, plays, window, anywhere))


def activity(
    tracks: pd.DataFrame, using: str | Path | None = None, *, team: str | None = None
) -> pd.DataFrame:
    """`session`, `t` and `activity` for each instant, by a saved model or the playground's own."""
    from appliance.behaviour.activity.labelling import label, plays_for
    from appliance.storage.models.activity import SHIPPED, load_model

    model = load_model(Path(using) if using else SHIPPED)
    clips, _ = clips_in(tracks, with_roles=getattr(model, "uses_roles", False))
    parts = [
        pd.DataFrame({"session": play.name, "t": play.times, "activity": label(model, play)})
        for play in plays_for(model, clips, [team] if team else [], _SOURCE)
    ]
    return pd.concat(parts, ignore_index=True)


def report(
    tracks: pd.DataFrame, out: str | Path | None = None, *, field: tuple[float, float] | None = None
) -> dict[str, pd.DataFrame]:
    """The numbers of `tagfloor report`, as tables by name. With `out`, it also saves the page."""
    from appliance.analysis.report.study import Study
    from appliance.behaviour.roles.preparing import prepare
    from appliance.storage.files.overwriting import require_replaceable

    if out:
        require_replaceable(Path(out), "a page")
    study = Study()
    clips: list[Clip] = clips_in(tracks, with_roles=True)[0]
    for game in prepare(clips, _SOURCE, _pair("field", field), False):
        study.add(game)
    if out:
        study.page(["a DataFrame"], False).save(Path(out))
    tables: dict[str, Any] = study.tables()
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _pair(name: str, given: object) -> tuple[float, float] | None:
    try:
        return None if given is None else _PAIR.validate_python(given)
    except ValidationError:
        raise UserError(f"{name} is {given!r}. Give two numbers, as in {name}=(28, 15).") from None
