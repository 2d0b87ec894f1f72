"""A role model from `tagfloor fit-roles` as a file: the temporal model's network, as an .npz."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from appliance.model.errors import UserError
from appliance.storage.models.arrays import is_value, read_arrays, save_arrays
from native.roles.network import Network, shipped

FORMAT = 1

_LARGEST, _MOST_TAGGERS = 1e4, 100


class RoleModel(NamedTuple):
    """The temporal model, fitted to someone's own tracks."""

    network: Network
    taggers: int  # how many those tracks usually had

    def save(self, path: str | Path) -> None:
        arrays = self.network._asdict()
        save_arrays(Path(path), kind="temporal", format=FORMAT, taggers=self.taggers, **arrays)


def load_role_model(path: Path) -> RoleModel:
    def damaged(fault: str) -> UserError:
        return UserError(
            f"{path} is damaged, or is no role model ({fault}). "
            "Copy it again, or make one with `tagfloor fit-roles`."
        )

    arrays = read_arrays(path, damaged)
    if not is_value(arrays.get("kind"), "temporal"):
        raise damaged("it is of another kind")
    if not is_value(arrays.get("format"), FORMAT):
        raise UserError(
            f"{path} is a model of another format than {FORMAT}, which this tagfloor reads. "
            "Upgrade tagfloor, or fit the model again."
        )
    for name, like in shipped("evidence")._asdict().items():
        array = arrays.get(name, np.empty(0))
        if (array.shape, array.dtype) != (like.shape, like.dtype):
            raise damaged(f"{name} has the wrong shape")
        if not (np.abs(array) < _LARGEST).all():
            raise damaged(f"{name} holds an impossible number")
    if not any(is_value(arrays.get("taggers"), n + 1) for n in range(_MOST_TAGGERS)):
        raise damaged("it has no number of taggers")
    return RoleModel(Network(*(arrays[name] for name in Network._fields)), int(arrays["taggers"]))
