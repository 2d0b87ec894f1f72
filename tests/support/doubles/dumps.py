"""Dumps as `fakenect-record` writes them."""

import numpy as np

from appliance.devices.kinect.driver import TICKS_A_FRAME
from appliance.model.sensors import KINECT_V1
from native.kinect.disparity import CODE_OF_DEPTH

START = 1318125160.0


def write_dump(folder, pictures):
    """Returns the depth files. Colour and accelerometer entries lie between them."""
    folder.mkdir(parents=True)
    names = []
    for number, codes in enumerate(pictures):
        stamp = f"{START + number * KINECT_V1.period:.6f}-{number * TICKS_A_FRAME}"
        names += [f"d-{stamp}.pgm", f"r-{stamp}.ppm", f"a-{stamp}.dump"]
        contents = (b"P5 640 480 65535\n" + codes.astype("<u2").tobytes(), b"P6\n", bytes(12))
        for name, content in zip(names[-3:], contents, strict=True):
            (folder / name).write_bytes(content)
    (folder / "INDEX.txt").write_text("".join(f"{name}\n" for name in names))
    return [folder / name for name in names[::3]]


def codes_of(depth):
    at_infinity, scale = CODE_OF_DEPTH
    codes = np.rint(at_infinity - 1000 * scale / np.maximum(depth, 1))
    return np.where(depth > 0, codes, 2047).astype(np.uint16)
