"""The modes, in the order of "next mode"."""

TAG_MODES = {  # those with taggers, in which roles are recognised
    "classic": "Classic tag",
    "several": "Several taggers",
    "freeze": "Freeze tag",
    "rounds": "Timed rounds",
}
MODES = {  # their titles
    **TAG_MODES,
    "gather": "Gather stars",
    "paint": "Paint the floor",
    "ball": "Push the ball",
    "islands": "Islands",
    "statues": "Musical statues",
}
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


def mode_icon(mode: str) -> str:
    """An icon of Font Awesome (fa) or Material Design (md), as the display draws them."""
    return _ICONS.get(mode, "fa:puzzle-piece")
