"""A model of group activity as a file, which is checked as it is loaded."""

import re
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from appliance.model.errors import UserError
from appliance.storage.models.arrays import Arrays, is_value, read_arrays, save_arrays
from native.activity.features import FEATURES
from native.activity.forest import FORKS, LEAVES
from native.activity.mean_field import HIDDEN
from native.activity.models import Dst, Invariant, Model, Svm
from native.activity.motion import MOST_PLAYERS

FORMAT = 1
SHIPPED = Path(__file__).with_name("playground_activity.npz")
LONGEST_WINDOW = 60.0  # seconds
MOST_CLASSES, LONGEST_NAME = 50, 200
# Class names are shown in terminals and the journal.
CONTROL_CHARACTER = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]"

_SIZES = {"2": 2, "5": 5, "forks": FORKS, "leaves": LEAVES, "hidden": HIDDEN, "features": FEATURES}
_MOST = {"classes": MOST_CLASSES, "players": MOST_PLAYERS, "modes": 16, "switches": 16}
_MOST |= {"teams": 20_000, "rounds": 1000, "vectors": 20_000}
_LARGEST, _LEAST_NOISE = 1e12, 1e-6
_POSITIVE = ("window", "step", "scale", "gamma", "mode_odds", "switch_odds", "view_noises")


def save_model(path: Path, model: Model) -> None:
    arrays = {name: getattr(model, name) for name in _layout(type(model))}
    save_arrays(path, format=FORMAT, kind=model.kind, **arrays)


def load_model(path: Path) -> Model:
    arrays = read_arrays(path, partial(_damaged, path))
    if "kind" in arrays and not is_value(arrays.get("format"), FORMAT):
        raise UserError(
            f"{path} is a model of another format than {FORMAT}, which this tagfloor reads. "
            "Upgrade tagfloor, or train the model again."
        )
    kind = next(
        (one for one in (Invariant, Svm, Dst) if is_value(arrays.get("kind"), one.kind)), None
    )
    if kind is None:
        raise _damaged(path, "it names no kind of model")
    if fault := next(_shape_faults(kind, arrays), None) or next(_value_faults(arrays), None):
        raise _damaged(path, fault)
    values: dict[str, Any] = {
        name: np.ascontiguousarray(arrays[name]) if arrays[name].ndim else arrays[name].item()
        for name in _layout(kind)
    }
    return kind(**values)


def load_live_model(path: Path | None) -> Invariant:
    """A site's own model, or with None the shipped one."""
    model = load_model(path) if path else _shipped_model()
    remedy = "Train one with `tagfloor activity train --model invariant`"
    if not isinstance(model, Invariant):
        raise UserError(f"{path} is of the kind {model.kind}, which is offline only. {remedy}.")
    if model.uses_rivals:
        raise UserError(
            f"{path} learnt from two teams, and the playground has none. "
            f"{remedy}, on tracks without a team column."
        )
    return model


@cache
def _shipped_model() -> Model:
    return load_model(SHIPPED)


def _layout(kind: type[Model]) -> dict[str, tuple[str, str]]:
    """Each array's type, and the names of its dimensions."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: get_args(hint)[1:] for name, hint in hints.items() if name != "kind"}


def _shape_faults(kind: type[Model], arrays: Arrays) -> Iterator[str]:
    """Kernels check no bounds, so every size must agree with every other."""
    sizes, layout = dict(_SIZES), _layout(kind)
    for name in sorted(arrays.keys() ^ {"format", "kind", *layout}):
        yield f"{name[:40]} is {'missing' if name in layout else 'unknown'}"
    for name, (code, dimensions) in layout.items():
        array = arrays[name]
        is_typed = _is_text(array) if code == "U" else array.dtype == np.dtype(code)
        if not is_typed or array.ndim != len(dimensions.split()):
            yield f"{name} has the wrong type"
        for dimension, size in zip(dimensions.split(), array.shape, strict=True):
            named = size - dimension.endswith("+1")
            is_empty = named < 1 and dimension != "teams"
            if is_empty or sizes.setdefault(dimension.removesuffix("+1"), named) != named:
                yield f"{name} has the wrong shape"
    for dimension, most in _MOST.items():
        if sizes.get(dimension, 0) > most:
            yield f"it has over {most} {dimension}"


def _is_text(array: NDArray[Any]) -> bool:
    is_typed = array.dtype.str.startswith("<U") and array.itemsize > 0
    return is_typed and bool((array.ravel().view(np.uint32) <= sys.maxunicode).all())


def _value_faults(arrays: Arrays) -> Iterator[str]:
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not (np.abs(array) < _LARGEST).all():
            yield f"{name} holds an impossible number"
        if name in _POSITIVE and (array < 1 / _LARGEST).any():
            yield f"{name} is not positive"
    classes = arrays["classes"].tolist()
    if len(set(classes) - {""}) != len(classes) or re.search(CONTROL_CHARACTER, "".join(classes)):
        yield "its classes lack names of their own"
    if "features" in arrays:
        if arrays["features"].min() < 0 or arrays["features"].max() >= FEATURES:
            yield "its trees ask for a feature that does not exist"
        if arrays["rates"].min() < 0:
            yield "rates is negative"
    if arrays.get("window", 0) > LONGEST_WINDOW or arrays.get("step", 1) < 0.01:
        yield "its window has too many steps"
    if (noises := arrays.get("motion_noises")) is not None:
        variances = np.linalg.eigvalsh(noises)
        least = _LEAST_NOISE * np.maximum(variances[..., -1], 1)
        if (variances[..., 0] < least).any() or not np.allclose(noises, noises.mT):
            yield "motion_noises is not positive"


def _damaged(path: Path, fault: str) -> UserError:
    return UserError(
        f"{path} is damaged, or is no activity model ({fault}). "
        "Copy it again, or make one with `tagfloor activity train`."
    )
