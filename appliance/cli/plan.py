"""`tagfloor plan`."""

from pathlib import Path

import click

from appliance.cli.options import NEW_FILE, FiniteRange, Size, json_option, site_option
from appliance.cli.output import print_text, tell
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1, MODELS
from appliance.system.paths import INSTALLED_SITE

_HEADING = """\
# Proposed by `tagfloor plan`. After hanging the sensors, correct their positions to within half a
# metre, and run `tagfloor setup`.

"""


@click.command(
    epilog="Example: tagfloor plan --field 7x6 --ceiling 5.3 --throw-ratio 0.5 --out site.toml"
)
@click.option(
    "--field", type=Size(1, 50), help="Propose a rig for a field of this size, in metres."
)
@click.option(
    "--ceiling", type=FiniteRange(2.4, 50), metavar="METRES", help="How high a sensor can hang."
)
@click.option(
    "--camera", type=click.Choice(list(MODELS)), default=KINECT_V1.name, help="The sensors' model."
)
@click.option(
    "--throw-ratio",
    type=FiniteRange(0.1, 10),
    metavar="RATIO",
    help="The projector's distance over its picture's width.",
)
@click.option("--resolution", type=Size(320, 8192), default="1920x1080", help="The projector's.")
@site_option
@click.option("--out", type=NEW_FILE, help="Write the proposed site file here.")
@click.option("--picture", type=NEW_FILE, help="Draw the coverage here, as a PNG.")
@json_option
def plan(
    field: tuple[float, float] | None,
    ceiling: float | None,
    camera: str,
    throw_ratio: float | None,
    resolution: tuple[float, float],
    site_file: Path | None,
    out: Path | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Propose sensors and projectors for a room, or check a site file's coverage."""
    from appliance.commissioning.camera_search import propose_sensors
    from appliance.commissioning.plan import propose_projectors
    from appliance.commissioning.room import Room
    from appliance.commissioning.survey import survey
    from appliance.commissioning.survey_picture import survey_png
    from appliance.commissioning.text import survey_text
    from appliance.site.schema import PlayField, Site
    from appliance.storage.files.atomic import replace_file
    from appliance.storage.site.calibration_file import load_calibrated
    from appliance.storage.site.site_file import site_text

    if (field and site_file) or bool(field) != bool(ceiling) or (out and not field):
        raise UserError("give --field and --ceiling for a proposal, or --site for a check.")
    if out and out.exists():
        raise UserError(f"{out} exists, and is left as it is. Choose a new file.")
    if picture and picture.suffix.lower() != ".png":
        raise UserError(f"the picture is a PNG, and {picture} is not named so. Give FILE.png.")
    site: Site
    if field and ceiling:
        area = PlayField(size=field)
        site = Site(field=area, sensors=propose_sensors(Room(area, ceiling), MODELS[camera]))
    else:
        site = load_calibrated(site_file or INSTALLED_SITE)
    if throw_ratio:
        height = ceiling or max(sensor.position[2] for sensor in site.sensors)
        pixels = (round(resolution[0]), round(resolution[1]))
        projectors = propose_projectors(site.field, height, throw_ratio, pixels)
        site = site.model_copy(update={"projectors": projectors})
    layout = survey(site)
    if out:
        replace_file(out, (_HEADING + site_text(site)).encode())
        tell(f"Wrote {out}.")
    if picture:
        replace_file(picture, survey_png(site))
    print_text(layout, as_json, survey_text)
