"""What a reviewer may change. A session keeps its rows, and an edit changes what they say."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat, StringConstraints

from appliance.behaviour.activity.from_clips import is_filled
from appliance.model.clips import ROLES, RUNNER, TAGGER, UNKNOWN, Clip
from appliance.model.errors import UserError
from appliance.storage.models.activity import LONGEST_NAME
from native.arrays import Flags

DELETED = -1  # in place of a row's player

_LONGEST_OVERLAP = 1.5  # seconds, for which a lost track may coast beside its successor
_SAME_MOMENT = 0.25  # seconds, since players' rows need not share their times
_ID_COUNTS = {"swap": 2, "join": 2, "activity": 0}

_Name = Annotated[
    str, StringConstraints(True, max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")
]


class Edit(BaseModel):
    """It applies from `start` to `end`, both included. Either may be left open."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    session: int  # counted from 0
    kind: Literal["swap", "join", "split", "delete", "tagger", "also_tagger", "runner", "activity"]
    ids: tuple[str, ...] = ()
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    activity: _Name = ""


def edited(clip: Clip, edit: Edit) -> Clip:
    """The rows of an instant are no longer in order of player. `finished` puts that right."""
    count = _ID_COUNTS.get(edit.kind, 1)
    if len({*edit.ids} & {*clip.ids}) != count or len(edit.ids) != count:
        raise UserError(f"Select {('no track', 'one track', 'two tracks')[count]} for that.")
    players = [clip.ids.index(one) for one in edit.ids]
    during = clip.t >= (-np.inf if edit.start is None else edit.start)
    during &= clip.t <= (np.inf if edit.end is None else edit.end)
    own = during & np.isin(clip.player, players) if players else during
    if not own.any():
        raise UserError("The selected track has no rows at that time.")
    match edit.kind:
        case "swap":
            return replace(clip, player=np.where(own, sum(players) - clip.player, clip.player))
        case "join":
            return _joined(clip, *players)
        case "split":
            if not (clip.player[~during] == players[0]).any():
                raise UserError("The track has no rows before this moment, so nothing is split.")
            numbers = [int(one) for one in clip.ids if one.isdecimal() and len(one) < 18]
            ids = *clip.ids, str(max(numbers, default=0) + 1)
            return replace(clip, ids=ids, player=np.where(own, len(clip.ids), clip.player))
        case "delete":
            return replace(clip, player=np.where(own, DELETED, clip.player))
        case "activity":
            before = np.full(len(own), "", object) if clip.activity is None else clip.activity
            if clip.team is not None and (teams := {*clip.team[is_filled(before)]}):
                own = own & np.isin(clip.team, list(teams))  # the labels say whose play is learnt
            return replace(clip, activity=np.where(own, np.array(edit.activity, object), before))
        case _:
            return _with_role(clip, own, during, edit.kind)


def _joined(clip: Clip, *players: int) -> Clip:
    """The track that began first gives the id. Where both have rows, the later one's are kept."""
    if not all((clip.player == one).any() for one in players):
        raise UserError("One of those tracks has no rows left.")
    first, second = sorted(players, key=lambda one: clip.t[(clip.player == one).argmax()])
    is_doubled = (clip.player == first) & np.isin(clip.frame, clip.frame[clip.player == second])
    if is_doubled.any() and np.ptp(clip.t[is_doubled]) > _LONGEST_OVERLAP:
        raise UserError(
            f"Both tracks are there for {np.ptp(clip.t[is_doubled]):.1f} s, so they may be two "
            "people. Split or delete one first."
        )
    player = np.where(clip.player == second, first, clip.player)
    return replace(clip, player=np.where(is_doubled, DELETED, player))


def _with_role(clip: Clip, own: Flags, during: Flags, kind: str) -> Clip:
    """Where there is a tagger, those without a role are runners, or they would not be scored."""
    role = np.full(len(own), UNKNOWN, np.int8) if clip.role is None else clip.role.copy()
    next_seen = np.append(clip.t[own], np.inf)[np.searchsorted(clip.t[own], clip.t)]
    is_seen = during & (next_seen - clip.t < _SAME_MOMENT)
    if kind == "tagger":  # where they are out of sight, nothing is known
        role[during & ~is_seen] = UNKNOWN
        role[is_seen & (role == TAGGER)] = RUNNER
    if kind != "runner":
        role[is_seen & (role == UNKNOWN)] = RUNNER
    role[own] = ROLES.index(kind.removeprefix("also_"))
    return replace(clip, role=role)


def finished(clip: Clip) -> Clip:
    order = np.lexsort((clip.player, clip.frame))
    return clip.take(order[clip.player[order] != DELETED])
