"""The pictures of the empty room that a calibration names."""

from collections.abc import Sequence
from pathlib import Path

from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.model.frames import Shape
from appliance.site.calibration import CalibratedSite
from appliance.storage.files.atomic import replace_file
from appliance.storage.images.png import encode_depth, read_depth
from appliance.storage.site.calibration_file import BACKGROUNDS, background_name
from native.arrays import Depth


def load_backgrounds(site: CalibratedSite, shapes: Sequence[Shape]) -> list[Depth | None]:
    names = [site.measured(sensor).background for sensor in site.sensors]
    try:
        return [
            read_depth(site.folder / BACKGROUNDS / name, shape) if name and site.folder else None
            for name, shape in zip(names, shapes, strict=True)
        ]
    except (UserError, FileNotFoundError) as error:
        raise FaultError("calibration-damaged", str(error)) from None


def store_background(folder: Path, depth: Depth) -> str:
    """Names the file after its content, so that no earlier calibration loses its own."""
    data = encode_depth(depth)
    name = background_name(data)
    replace_file(folder / BACKGROUNDS / name, data)
    return name
