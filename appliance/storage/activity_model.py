"""A model of group activity as a file: a compressed .npz of plain arrays, never a pickle."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from appliance.errors import UserError
from appliance.storage.atomic import replace_file
from native.activity_models import Dst, Invariant, Model, Svm
from native.forest import FORKS, LEAVES
from native.group_features import FEATURES
from native.mean_field import HIDDEN

FORMAT = 1
SHIPPED = Path(__file__).with_name("playground_activity.npz")
LONGEST_WINDOW = 60.0  # seconds

_KINDS: dict[str, type[Model]] = {kind.kind: kind for kind in (Invariant, Svm, Dst)}
_SIZES = {"2": 2, "5": 5, "forks": FORKS, "leaves": LEAVES, "hidden": HIDDEN}
_MOST_STATES, _MOST_BYTES, _LARGEST = 16, 256 << 20, 1e12
_POSITIVE = ("window", "step", "scale", "gamma", "mode_odds", "switch_odds", "view_noises")

Arrays = dict[str, NDArray[Any]]


def save_model(path: Path, model: Model) -> None:
    data = io.BytesIO()
    arrays = {name: getattr(model, name) for name in _layout(type(model))}
    np.savez_compressed(data, format=FORMAT, kind=model.kind, **arrays)
    replace_file(path, data.getvalue())


def load_model(path: Path) -> Model:
    arrays = _read(path)
    if arrays.get("format", np.array(None)).tolist() != FORMAT and "kind" in arrays:
        raise UserError(
            f"{path} is a model of another format than {FORMAT}, which this tagfloor reads. "
            "Upgrade tagfloor, or train the model again."
        )
    if (kind := _KINDS.get(str(arrays.get("kind")))) is None:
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
    model = load_model(path or SHIPPED)
    remedy = "Train one with `tagfloor activity train --model invariant`"
    if not isinstance(model, Invariant):
        raise UserError(f"{path} is of the kind {model.kind}, which is offline only. {remedy}.")
    if model.uses_rivals:
        raise UserError(
            f"{path} learnt from two teams, and the playground has none. "
            f"{remedy}, on tracks without a team column."
        )
    return model


def _layout(kind: type[Model]) -> dict[str, tuple[str, str]]:
    """Each array's type, and the names of its dimensions."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: get_args(hint)[1:] for name, hint in hints.items() if name != "kind"}


def _read(path: Path) -> Arrays:
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Name a model file that can be read.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to over {_MOST_BYTES >> 20} MB")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
    except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds between them
        raise _damaged(path, str(error)[:80] or "it ends early") from None


def _shape_faults(kind: type[Model], arrays: Arrays) -> Iterator[str]:
    """Kernels check no bounds, so every size must agree with every other."""
    sizes, layout = dict(_SIZES), _layout(kind)
    for name in sorted(arrays.keys() ^ {"format", "kind", *layout}):
        yield f"{name[:40]} is {'missing' if name in layout else 'unknown'}"
    for name, (code, dimensions) in layout.items():
        array = arrays[name]
        is_typed = array.dtype.kind == code if code == "U" else array.dtype == np.dtype(code)
        if not is_typed or array.ndim != len(dimensions.split()):
            yield f"{name} has the wrong type"
        for dimension, size in zip(dimensions.split(), array.shape, strict=True):
            named = size - dimension.endswith("+1")
            is_empty = named < 1 and dimension != "teams"
            if is_empty or sizes.setdefault(dimension.removesuffix("+1"), named) != named:
                yield f"{name} has the wrong shape"
    if max(sizes.get("modes", 0), sizes.get("switches", 0)) > _MOST_STATES:
        yield "its trees have too many states"


def _value_faults(arrays: Arrays) -> Iterator[str]:
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not (np.abs(array) < _LARGEST).all():
            yield f"{name} holds an impossible number"
        if name in _POSITIVE and (array <= 0).any():
            yield f"{name} is not positive"
    classes = arrays["classes"].tolist()
    if len(set(classes) - {""}) != len(classes):
        yield "its classes lack names of their own"
    if "features" in arrays:
        if arrays["features"].min() < 0 or arrays["features"].max() >= FEATURES:
            yield "its trees ask for a feature that does not exist"
        if arrays["rates"].min() < 0:
            yield "rates is negative"
    if arrays.get("window", 0) > LONGEST_WINDOW or arrays.get("step", 1) < 0.01:
        yield "its window has too many steps"
    if "motion_noises" in arrays and np.linalg.eigvalsh(arrays["motion_noises"]).min() <= 0:
        yield "motion_noises is not positive"


def _damaged(path: Path, fault: str) -> UserError:
    return UserError(
        f"{path} is damaged, or is no activity model ({fault}). "
        "Copy it again, or make one with `tagfloor activity train`."
    )
