"""What is plugged into the graphics cards, as the kernel and X see it, and where X shows it."""

import re
import subprocess
from contextlib import suppress
from itertools import combinations, starmap
from pathlib import Path
from typing import NamedTuple

from appliance.site.outputs import Viewport, extent

DRM = Path("/sys/class/drm")

_OUTPUT = re.compile(
    r"^(\S+) (connected|disconnected|unknown connection)(?: primary)?(?: (\d+x\d+\+\d+\+\d+))?"
    r".*((?:\n .*)*)",
    re.MULTILINE,
)
_MODE = re.compile(r"^ {3}((\d+)x(\d+)(?:[_-]\S*)?) ", re.MULTILINE)  # not an interlaced one


def connectors() -> dict[str, bool]:
    """Whether each has a screen on it. One that cannot tell counts as having one."""
    found = {}
    for folder in sorted(DRM.glob("card*-*")):
        if "Writeback" not in folder.name:  # which leads to memory, not to a cable
            with suppress(OSError):  # pulled while we look
                found[folder.name] = (folder / "status").read_text().strip() != "disconnected"
    return found


def lacks_projector(found: dict[str, bool]) -> bool:
    """A virtual screen has no connectors, and lacks nothing."""
    return bool(found) and not any(found.values())


class Output(NamedTuple):
    """One of the X server's."""

    is_connected: bool
    place: Viewport | None  # None while it is sent no picture
    modes: dict[tuple[int, int], str]  # the name of the first of each size


def x_outputs() -> dict[str, Output]:
    """As X last saw them, since probing the cables would stall the picture."""
    outputs = {}
    for name, state, place, modes in _OUTPUT.findall(xrandr()):
        width, height, left, top = map(int, re.findall(r"\d+", place) or [0] * 4)
        sizes = {(int(w), int(h)): mode for mode, w, h in reversed(_MODE.findall(modes))}
        where = (left, top, width, height) if place else None
        outputs[name] = Output(state != "disconnected", where, sizes)
    return outputs


def arrangement(outputs: dict[str, Output], sizes: dict[str, tuple[int, int] | None]) -> list[str]:
    """The options that put these outputs side by side at these sizes, and any others beyond them.

    There are none if each has a place of its own already. An output that lacks its size, or is
    given None, keeps the size that it has.
    """
    order = [name for name in sizes | outputs if name in outputs]
    shown = [n for n in order if outputs[n].is_connected and (n in sizes or outputs[n].place)]
    modes = {n: outputs[n].modes[s] for n in shown if (s := sizes.get(n)) and s in outputs[n].modes}
    places = {name: place for name in shown if (place := outputs[name].place)}
    is_settled = len(places) == len(shown) and all(places[n][2:] == sizes[n] for n in modes)
    if is_settled and not any(starmap(_overlap, combinations(places.values(), 2))):
        return []
    options = []
    for before, name in zip([None, *shown], shown, strict=False):
        options += ["--output", name, *(["--right-of", before] if before else ["--pos", "0x0"])]
        options += ["--mode", modes[name]] if name in modes else ["--auto"] * (name not in places)
    for name in order:
        options += ["--output", name, "--off"] * bool(outputs[name].place and name not in shown)
    return options


def _overlap(one: Viewport, other: Viewport) -> bool:
    *_, width, height = extent([one, other])
    return width < one[2] + other[2] and height < one[3] + other[3]


def xrandr(*options: str) -> str:
    command = ["xrandr", "--current", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=5).stdout
