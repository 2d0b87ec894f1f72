"""The pictures of the empty room that a calibration names."""

from collections.abc import Sequence
from pathlib import Path

from appliance.calibration import CalibratedSite
from appliance.errors import UserError
from appliance.faults import FaultError
from appliance.frames import Depth, Shape
from appliance.storage.atomic import replace_file
from appliance.storage.calibration_file import BACKGROUNDS, background_name
from appliance.storage.images import encode_depth, read_depth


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
    """Named after its content, so that no earlier calibration loses its own."""
    data = encode_depth(depth)
    name = background_name(data)
    replace_file(folder / BACKGROUNDS / name, data)
    return name
