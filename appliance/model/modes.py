"""The modes, in the order of "next mode"."""

import re
from importlib.metadata import entry_points

TAG_MODES = {  # those with taggers, in which roles are recognised
    "classic": "Classic tag",
    "several": "Several taggers",
    "freeze": "Freeze tag",
    "rounds": "Timed rounds",
}
BUILT_IN = {  # their titles
    **TAG_MODES,
    "gather": "Gather stars",
    "paint": "Paint the floor",
    "ball": "Push the ball",
    "islands": "Islands",
    "statues": "Musical statues",
}
# Other packages' games are only named here. The engine alone runs their code.
_OFFERED = {point.name: point for point in sorted(entry_points(group="tagfloor.games"), key=str)}
MISNAMED = [n for n in _OFFERED if n in BUILT_IN or not re.fullmatch(r"[a-z][a-z0-9_-]{0,29}", n)]
INSTALLED = {name: point for name, point in _OFFERED.items() if name not in MISNAMED}
MODES = BUILT_IN | {name: re.sub("[_-]", " ", name).capitalize() for name in INSTALLED}
_ICONS = {
    "classic": "md:run-fast",
    "several": "fa:users",
    "freeze": "fa:snowflake",
    "rounds": "fa:stopwatch",
    "gather": "fa:star",
    "paint": "fa:paint-roller",
    "ball": "fa:futbol",
    "islands": "md:island",
    "statues": "fa:music",
}


def mode_title(mode: str) -> str:
    return MODES.get(mode, mode)  # the engine may be of a newer release


def mode_icon(mode: str) -> str:
    """An icon of Font Awesome (fa) or Material Design (md), as the display draws them."""
    return _ICONS.get(mode, "fa:puzzle-piece")
