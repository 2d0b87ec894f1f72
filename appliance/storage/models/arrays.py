"""A model's file: a compressed .npz of plain arrays, never a pickle."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.model.errors import UserError
from appliance.storage.files.atomic import replace_file

_MOST_BYTES = 128 << 20

Arrays = dict[str, NDArray[Any]]


def save_arrays(path: Path, **arrays: Any) -> None:
    data = io.BytesIO()
    np.savez_compressed(data, **arrays)
    replace_file(path, data.getvalue())


def is_value(array: NDArray[Any] | None, value: int | str) -> bool:
    wanted = np.array(value)
    return array is not None and array.dtype == wanted.dtype and np.array_equal(array, wanted)


def read_arrays(path: Path, damaged: Callable[[str], UserError]) -> Arrays:
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Name a model file that can be read.") from None
    with file:
        if file.seek(0, io.SEEK_END) > _MOST_BYTES:
            raise damaged(f"it is over {_MOST_BYTES >> 20} MB")
        try:
            return _unpacked(zipfile.ZipFile(file))
        except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds between them
            raise damaged(str(error)[:80] or "it ends early") from None


def _unpacked(archive: zipfile.ZipFile) -> Arrays:
    if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
        raise ValueError(f"it unpacks to over {_MOST_BYTES >> 20} MB")
    arrays = {}
    for entry in archive.infolist():
        # Only these are unpacked no further than is asked, whatever size the entry claims.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not packed as NumPy packs")
        with archive.open(entry) as packed:
            data = io.BytesIO(packed.read(entry.file_size))
        arrays[entry.filename.removesuffix(".npy")] = np.lib.format.read_array(data)
    return arrays
