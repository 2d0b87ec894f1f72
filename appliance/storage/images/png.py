"""Depth images on disk: 16-bit grey PNGs in millimetres, and the frames of dumps."""

import struct
from pathlib import Path

import cv2
import numpy as np

from appliance.model.errors import UserError
from appliance.model.frames import Shape
from appliance.model.sensors import KINECT_V1
from appliance.storage.files.text import read_start
from appliance.storage.images import fakenect
from native.arrays import Depth

SIDES = (16, 4096)  # pixels

_MOST_BYTES = 40 << 20  # the largest picture takes 34 MB with no packing at all
_SIGNATURE, _ENDING = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"
_HEADER = struct.Struct(">8s8xIIBB")
_GREY = 0
_FEW_VALUES = 200
_WANTED = "Give a 16-bit grey PNG of depths in millimetres."


def image_shape(path: Path) -> Shape:
    """Reads the header alone, so that an oversized image is refused before it is unpacked."""
    if path.suffix == fakenect.SUFFIX:
        return KINECT_V1.shape
    header = read_start(path, _HEADER.size)
    if not header or not _SIGNATURE.startswith(header[:8]):
        raise UserError(f"{path} is {'not a PNG' if header else 'empty'}. {_WANTED}")
    if len(header) < _HEADER.size:
        raise _truncated(path)
    _, columns, rows, bits, colour = _HEADER.unpack(header)
    if colour != _GREY:
        raise UserError(f"{path} is a colour image, or has transparency. {_WANTED}")
    if bits != 16:
        raise UserError(f"{path} is {bits}-bit. {_WANTED}")
    if not (SIDES[0] <= min(rows, columns) and max(rows, columns) <= SIDES[1]):
        raise UserError(
            f"{path} is {columns} x {rows} pixels. "
            f"Give an image with sides of {SIDES[0]} to {SIDES[1]}."
        )
    return rows, columns


def read_depth(path: Path, shape: Shape | None = None) -> Depth:
    rows, columns = image_shape(path)
    if shape not in (None, (rows, columns)):
        raise UserError(
            f"{path} is {columns} x {rows} pixels, but the sensor's other images are "
            f"{shape[1]} x {shape[0]}. Give images of one size."
        )
    if path.suffix == fakenect.SUFFIX:
        return fakenect.read_dump_frame(path)
    if path.stat().st_size > _MOST_BYTES:
        raise UserError(f"{path} is over {_MOST_BYTES >> 20} MB, the limit for an image. {_WANTED}")
    data = path.read_bytes()
    if data.rfind(_ENDING) < 0:
        raise _truncated(path)
    depth = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH)
    if depth is None or depth.shape != (rows, columns):
        raise UserError(f"{path} is damaged. Copy it again from its source.")
    return np.asarray(depth, np.uint16)


def encode_depth(depth: Depth) -> bytes:
    # A Kinect's depths take few values, which a filter only scatters. A stereo camera's are smooth.
    is_stepped = len(np.unique(depth[::16, ::16])) < _FEW_VALUES
    rows = cv2.IMWRITE_PNG_FILTER_NONE if is_stepped else cv2.IMWRITE_PNG_FILTER_UP
    packing = (cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, rows)
    return cv2.imencode(".png", depth, packing)[1].tobytes()


def _truncated(path: Path) -> UserError:
    return UserError(f"{path} is truncated. Copy it again from its source.")
