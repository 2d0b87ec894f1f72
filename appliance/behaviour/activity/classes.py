"""Merging and dropping classes, as section 3 of the group paper does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from appliance.behaviour.activity.play import Play, class_names
from appliance.model.errors import UserError


def renamed(plays: Sequence[Play], names: Mapping[str, str]) -> list[Play]:
    """A class renamed to "" is dropped: its instants stay, as the past of those that follow."""
    known = class_names(plays)
    spelt = {name.casefold(): name for name in known}
    if unknown := [name for name in names if name.casefold() not in spelt]:
        raise UserError(
            f"No instant has the activity {unknown[0]!r}. "
            f"Choose among: {', '.join(known[:50]) or 'none, since nothing is labelled'}."
        )
    new = {spelt[old.casefold()]: name for old, name in names.items()}
    return [
        replace(play, labels=np.array([new.get(one, one) for one in play.labels], object))
        for play in plays
    ]
