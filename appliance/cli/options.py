"""Options that several commands share, and where things are kept by default."""

import math
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from appliance.model.errors import UserError
from appliance.system.paths import INSTALLED_SITE, INSTALLED_STATE

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
UNCHECKED_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)

_SIDE = r"\s*(\d+(?:[.,]\d*)?)\s*"


class FiniteRange(click.FloatRange):
    name = "plain number, as in 4.2"  # for click's message

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "NUMBER"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class Seconds(FiniteRange):
    name = "number of seconds"

    def __init__(self) -> None:
        super().__init__(min=0, min_open=True)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "SECONDS"


class Size(click.ParamType[tuple[float, float]]):
    name = "WxH"

    def __init__(self, least: float, most: float) -> None:
        self._side = FiniteRange(least, most)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        sides = re.fullmatch(rf"{_SIDE}[x\N{{MULTIPLICATION SIGN}}*]{_SIDE}m?", value.lower())
        if not sides:
            self.fail(f"{value} is not a width and a depth, as in 7x6.", param, ctx)
        numbers = (side.replace(",", ".") for side in sides.groups())
        return tuple(self._side.convert(number, param, ctx) for number in numbers)


def installed_or_home(folder: Path, name: str) -> Path:
    """A path in the appliance's own folder where that exists, and otherwise in the user's."""
    return (folder if folder.is_dir() else Path.home() / ".local/state/tagfloor") / name


json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
# For commands to which a missing file is a fault to report, not a mistake.
watched_site_option = click.option(
    "--site", "site_file", type=UNCHECKED_FILE, help=f"The site file.  [default: {INSTALLED_SITE}]"
)
site_option = click.option(
    "--site", "site_file", type=FILE, help=f"The site file.  [default: {INSTALLED_SITE}]"
)
logs_option = click.option(
    "--logs",
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    default=lambda: installed_or_home(INSTALLED_STATE, "games"),
    show_default="games in /var/lib/tagfloor, or else in ~/.local/state/tagfloor",
    help="The folder of game logs.",
)
socket_option = click.option(
    "--socket",
    type=UNCHECKED_FILE,
    default=lambda: installed_or_home(Path("/run/tagfloor"), "engine.sock"),
    show_default="engine.sock in /run/tagfloor, or else in ~/.local/state/tagfloor",
    help="The engine's socket.",
)
service_option = click.option(
    "--service",
    is_flag=True,
    help="Run under systemd: log to the journal, stay up without a good site file, and read it "
    "again at SIGHUP.",
)


field_option = click.option(
    "--field",
    type=Size(0.1, 10_000),
    help="The field in metres, with a corner or its middle at 0, 0.  [default: a log's own, or "
    "else the box that the players stay in]",
)
clean_option = click.option(
    "--clean", is_flag=True, help="First fill gaps under 3 s, and median-filter the positions."
)


def require_analysis(command: str, *modules: str) -> None:
    """Call it before importing anything that needs these modules."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UserError(
            f"`tagfloor {command}` needs the analysis extra, and {', '.join(missing)} cannot be "
            "found. Run: pip install jinja2 matplotlib pandas scikit-learn"
        )


def require_nodes() -> None:
    if not all(map(find_spec, ("zenoh", "cryptography", "zstandard"))):
        raise UserError(
            "nodes need the nodes extra. Run: pip install eclipse-zenoh cryptography zstandard"
        )


class ModeName(click.types.StringParamType):
    """It looks the modes up late, since finding other packages' games would slow any command."""

    name = "mode"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from appliance.model.modes import MODES

        return click.Choice(list(MODES), case_sensitive=False).convert(value, param, ctx)
