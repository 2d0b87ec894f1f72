"""`tagfloor detect`."""

import csv
import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import FILE, FILE_OR_FOLDER, json_option
from appliance.cli.output import progress, tell
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1, MODELS

if TYPE_CHECKING:
    from appliance.site.schema import Sensor, Site
    from native.arrays import Depth

_COLUMNS = ("file", "u", "v", "x", "y", "height")
_DECIMALS = (1, 1, 3, 3, 3)


@click.command(epilog="Example: tagfloor detect frames/*.png --background empty.png")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option("--background", type=FILE, help="The same view with nobody in it.")
@click.option("--site", "site_file", type=FILE, help="A site file with the sensor's pose.")
@click.option("--sensor", help="Which of the site's sensors.  [default: the image's folder]")
@click.option(
    "--camera",
    "model",
    type=click.Choice(list(MODELS)),
    help="Without a site file, what took them.  [default: by the recording or the image's size]",
)
@json_option
def detect(
    images: tuple[Path, ...],
    background: Path | None,
    site_file: Path | None,
    sensor: str | None,
    model: str | None,
    as_json: bool,
) -> None:
    """Find the heads in depth images, and print them as CSV.

    Images are 16-bit PNGs in millimetres, or .pgm frames from fakenect-record. A dump, or a
    sensor's folder in a recording, stands for all its frames. u and v are pixels; x, y and height
    are metres. Without a site file the sensor is taken to hang above the origin, and the floor
    is fitted.
    """
    from appliance.perception.floor import require_millimetres
    from appliance.perception.stills import heads_in
    from appliance.site.camera import Camera
    from appliance.storage.images.png import image_shape, read_depth
    from appliance.storage.site.calibration_file import load_calibrated

    if sensor and not site_file:
        raise UserError("--sensor names a sensor of a site file. Give --site too.")
    if model and site_file:
        raise UserError("the site file says which model each sensor is. Leave out --camera.")
    site = load_calibrated(site_file) if site_file else None
    empty = read_depth(background) if background else None
    fitted = None
    if background and empty is not None and not site:
        fitted = _fitted(background, empty, model)
    shape = image_shape(background) if background else None
    rows = []
    files = list(_files(images))
    with progress("Detecting", len(files)) as on_progress:
        for done, image in enumerate(files, 1):
            depth = read_depth(image, shape)
            posed = _named(site, sensor, image) if site else fitted or _fitted(image, depth, model)
            camera = Camera.of(posed, depth.shape[:2])
            require_millimetres(camera, depth, image)
            if empty is not None:
                require_millimetres(camera, empty, background)
            for head in heads_in(depth, camera, empty):
                if not (site and any(mask.covers(head.x, head.y) for mask in site.masks)):
                    rows.append([str(image), *map(round, head, _DECIMALS)])
            on_progress(done)
    if not (rows or site):
        tell(
            f"Nobody was found, above a floor fitted {posed.position[2]:.2f} m from the sensor. "
            "If that is not its height, check that the depths are in millimetres."
        )
    if as_json:
        click.echo(json.dumps([dict(zip(_COLUMNS, row, strict=True)) for row in rows], indent=2))
    else:
        table = csv.writer(sys.stdout, lineterminator="\n")
        table.writerows([_COLUMNS, *([_as_text(str(row[0])), *row[1:]] for row in rows)])


def _files(paths: tuple[Path, ...]) -> Iterator[Path]:
    from appliance.storage.recordings.reader import FrameList

    for path in paths:
        if path.is_dir():
            frames = FrameList(path)
            yield from map(frames.path, range(len(frames)))
        else:
            yield path


def _fitted(path: Path, depth: "Depth", model: str | None) -> "Sensor":
    from appliance.perception.floor import sensor_above_floor

    try:
        return sensor_above_floor(depth, _unposed(path.absolute().parent, depth.shape, model))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


@cache
def _unposed(folder: Path, shape: tuple[int, ...], model: str | None) -> "Sensor":
    """Above the origin. A recording's RealSense brings its own model and intrinsics."""
    from appliance.site.schema import Sensor
    from appliance.storage.recordings.reader import SITE
    from appliance.storage.site.site_file import load_site

    of_size = next((one for one in MODELS.values() if one.shape == shape), KINECT_V1)
    optics = {"model": model or of_size.name}
    if not model and not of_size.has_fixed_centre and (site_file := folder.parent / SITE).exists():
        for sensor in load_site(site_file).sensors:
            if sensor.name == folder.name:
                optics = sensor.model_dump(include={"model", "focal", "centre"})
    return Sensor.model_validate({"name": "sensor", "position": (0, 0, 1.5), **optics})


def _named(site: "Site", name: str | None, image: Path) -> "Sensor":
    sensors = {sensor.name: sensor for sensor in site.sensors}
    if name is None and len(sensors) == 1:
        return site.sensors[0]
    if found := sensors.get(name or image.absolute().parent.name):
        return found
    raise UserError(f"say which sensor took {image}, with --sensor {' or '.join(sensors)}.")


def _as_text(path: str) -> str:
    """The same path, spelt so that a spreadsheet does not take it for a formula."""
    return f"./{path}" if path[0] in "=+-@\t\r" else path
