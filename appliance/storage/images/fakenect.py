"""Dumps written by `fakenect-record`: an index, and a file of raw codes for each frame."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1
from appliance.storage.files.text import read_text
from native.arrays import Depth
from native.kinect.disparity import CODES, DepthTable, Optics, nominal_millimetres

SUFFIX = ".pgm"

_INDEX, _DEVICE = "INDEX.txt", "device.json"
_MOST_INDEX_BYTES = 256 << 20
_ENTRY = re.compile(r"([dra])-(\d{1,12}(?:\.\d+)?)-\d+\.\w+")  # depth, colour or accelerometer
_FILLED_LINE = re.compile(r"\S[^\r\n]*")
_HEADER = b"P5 640 480 65535\n"
_PIXEL_BYTES = 2 * KINECT_V1.shape[0] * KINECT_V1.shape[1]
_WANTED = "Give a depth frame from fakenect-record, or a 16-bit grey PNG in millimetres."


def is_dump(folder: Path) -> bool:
    return (folder / _INDEX).exists() or any(folder.glob(f"d-*{SUFFIX}"))


def dump_entries(folder: Path) -> Iterator[tuple[float, str]]:
    """The time and the name of each depth frame in the index.

    The time is the computer's. The camera's stamp, which follows it, wraps every 72 seconds.
    """
    index = folder / _INDEX
    remedy = f"To make it anew, run this in its folder: ls | grep '^d-' > {_INDEX}"
    if not index.exists():
        raise UserError(f"{index} is missing. {remedy}")
    _millimetres(folder)  # a damaged table is one error, not one for each frame
    has_depth = False
    text = read_text(index, _MOST_INDEX_BYTES)
    for line in _FILLED_LINE.finditer(text):
        name = line[0].rstrip()
        if not (entry := _ENTRY.fullmatch(name)):
            number = text.count("\n", 0, line.start()) + 1
            raise UserError(f"line {number} of {index} does not name a frame. {remedy}")
        if entry[1] == "d":
            has_depth = True
            yield float(entry[2]), name
    if not has_depth:
        raise UserError(f"{index} lists no depth frames. {remedy}")


def read_dump_frame(path: Path) -> Depth:
    with path.open("rb") as file:
        header, pixels = file.read(len(_HEADER)), file.read(_PIXEL_BYTES)
    if not _HEADER.startswith(header):
        raise UserError(f"{path} is not a depth frame of a dump. {_WANTED}")
    if len(pixels) < _PIXEL_BYTES:
        raise UserError(f"{path} is truncated. Copy it again from its source.")
    codes = np.frombuffer(pixels, "<u2").reshape(KINECT_V1.shape)  # a standard PGM is big-endian
    if codes.max() >= CODES:
        raise UserError(f"{path} holds {codes.max()}, which is no 11-bit code. {_WANTED}")
    return _millimetres(path.parent).take(codes)


def _millimetres(folder: Path) -> DepthTable:
    """Newer versions of fakenect-record save the camera's own calibration."""
    path = folder / _DEVICE
    if not path.exists():
        return nominal_millimetres()
    try:
        device = json.loads(read_text(path, 1 << 20))
        plane = device["reg_info"]["zero_plane_info"]
        optics = Optics(
            plane["dcmos_emitter_distance"],
            plane["reference_distance"],
            plane["reference_pixel_size"],
            device["const_shift"],
        )
        if all(1e-6 < value < 1e6 for value in optics):
            return optics.millimetres()
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise UserError(f"{path} is damaged. Copy it again, or delete it to use a nominal Kinect's.")
