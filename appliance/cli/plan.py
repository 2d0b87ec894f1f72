"""`tagfloor plan`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from appliance.cli.options import NEW_FILE, FiniteRange, Size, json_option, site_option
from appliance.cli.output import print_text, tell
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1, MODELS
from appliance.system.paths import INSTALLED_SITE

_LOWEST_OBSTACLE, _MOST_OBSTACLES = 2.1, 16
_HEADING = """\
# Proposed by `tagfloor plan`. After hanging the sensors, correct their positions to within 0.3 m,
# and run `tagfloor setup`.

"""


class _Obstacle(click.ParamType[tuple[float, ...]]):
    name = "X,Y,X,Y,LOW[,HIGH]"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parts = re.split(r"[,;\s]+", value.strip())
        if len(parts) not in (5, 6):
            self.fail(
                f"{value} is not two opposite corners and a height, as in 5,0,7,1.2,3.05. Write "
                "decimals with a point.",
                param,
                ctx,
            )
        numbers = [FiniteRange(-100, 100).convert(part, param, ctx) for part in parts]
        x, y, other_x, other_y, low, high = [*numbers, 100.0][:6]
        if not _LOWEST_OBSTACLE <= low < high:
            self.fail(
                f"{value} must hang at {_LOWEST_OBSTACLE} m or more, with its top above that. "
                "Cover what stands on the floor with a mask.",
                param,
                ctx,
            )
        return (min(x, other_x), min(y, other_y), low), (max(x, other_x), max(y, other_y), high)


@click.command(
    epilog="Example: tagfloor plan --field 7x6 --ceiling 5.3 --throw-ratio 0.5 --out site.toml"
)
@click.option(
    "--field", type=Size(1, 50), help="Propose a rig for a field of this size, in metres."
)
@click.option(
    "--room",
    "walls",
    type=Size(3, 100),
    help="The room, with the field in its middle. Alone, it proposes a field too.",
)
@click.option(
    "--ceiling", type=FiniteRange(2.4, 50), metavar="METRES", help="How high a sensor can hang."
)
@click.option(
    "--obstacle",
    "obstacles",
    type=_Obstacle(),
    multiple=True,
    help="A hoop, beam or lamp: two opposite corners, measured like the field, and the height of "
    "its underside and of its top. Give it once for each.",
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
@click.option(
    "--lens-offset",
    type=FiniteRange(0, 200),
    default=0,
    metavar="PERCENT",
    help="From the lens's axis to the picture's middle, in percent of the picture's height. At 50 "
    "the axis meets the picture's edge.",
)
@click.option("--lumens", type=FiniteRange(50, 100_000), help="Each projector's brightness.")
@click.option("--lux", type=FiniteRange(1, 100_000), help="The room's own light on the floor.")
@site_option
@click.option("--out", type=NEW_FILE, help="Write the proposed site file here.")
@click.option("--picture", type=NEW_FILE, help="Draw the coverage here, as a PNG.")
@json_option
def plan(
    field: tuple[float, float] | None,
    walls: tuple[float, float] | None,
    ceiling: float | None,
    obstacles: Sequence[Any],
    camera: str,
    throw_ratio: float | None,
    resolution: tuple[float, float],
    lens_offset: float,
    lumens: float | None,
    lux: float | None,
    site_file: Path | None,
    out: Path | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Propose a rig and its parts for a room, or check a site file's by the same rules."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    from appliance.commissioning.plan import Optics, propose_projectors, propose_site
    from appliance.commissioning.room import Box, Room, field_in
    from appliance.commissioning.survey import quote, room_of
    from appliance.commissioning.survey_picture import survey_png
    from appliance.commissioning.text import quote_text
    from appliance.site.schema import PlayField, Site
    from appliance.storage.files.atomic import replace_file
    from appliance.storage.site.calibration_file import load_calibrated
    from appliance.storage.site.site_file import site_text

    is_proposal = bool(field or (ceiling and walls and not site_file))
    is_whole = (
        (ceiling and not site_file) if is_proposal else not out and (site_file or not ceiling)
    )
    if not is_whole:
        raise UserError("give --field and --ceiling for a proposal, or --site for a check.")
    given = click.get_current_context().get_parameter_source
    if not is_proposal and given("camera") != ParameterSource.DEFAULT:
        raise UserError("--camera is for a proposal. A check goes by each sensor's `model`.")
    for option in () if throw_ratio else ("resolution", "lens_offset"):
        if given(option) != ParameterSource.DEFAULT:
            tell(f"--{option.replace('_', '-')} has no effect without --throw-ratio.")
    if out and out.exists():
        raise UserError(f"{out} exists, and is left as it is. Choose a new file.")
    if picture and picture.suffix.lower() != ".png":
        raise UserError(f"the picture is a PNG, and {picture} is not named so. Give FILE.png.")
    if len(obstacles) > _MOST_OBSTACLES:
        raise UserError(f"there are over {_MOST_OBSTACLES} obstacles. Give a row of them as one.")
    # On such small arrays, more threads only wait for each other.
    click.get_current_context().with_resource(threadpool_limits(1))
    boxes = tuple(Box(*corners) for corners in obstacles)
    pixels = (round(resolution[0]), round(resolution[1]))
    optics = Optics(throw_ratio, pixels, lens_offset / 100) if throw_ratio else None
    site: Site
    if is_proposal and ceiling:
        area = field_in(walls) if walls and not field else PlayField.model_validate({"size": field})
        room = Room(area, ceiling, walls, boxes)
        site = propose_site(room, MODELS[camera], optics)
    else:
        site = load_calibrated(site_file or INSTALLED_SITE)
        room = Room(site.field, max(ceiling or 0, room_of(site).ceiling), walls, boxes)
        if optics:
            projectors = propose_projectors(room, optics, site.sensors)
            site = site.model_copy(update={"projectors": projectors})
    if (lumens or lux) and not site.projectors:
        raise UserError("the contrast depends on the pictures' size. Give --throw-ratio too.")
    figures = quote(site, room, lumens, lux)
    if out:
        text = site_text(site)
        for node in figures["computers"][1:]:
            for line in (f'name = "{name}"\n' for name in node["cables"]):
                text = text.replace(
                    line, f'{line}# node = "{node["name"]}"  # once it is enrolled\n'
                )
        replace_file(out, (_HEADING + text).encode())
        tell(f"Wrote {out}.")
    if picture:
        replace_file(picture, survey_png(site, room, figures["computers"]))
    print_text(figures, as_json, quote_text)
