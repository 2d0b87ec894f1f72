"""The graphics card's outputs, and the projectors that are bound to them by connector."""

from collections.abc import Mapping, Sequence

from appliance.site.schema import Projector

Viewport = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""


def extent(viewports: Sequence[Viewport]) -> Viewport:
    left, top = min(one[0] for one in viewports), min(one[1] for one in viewports)
    right = max(left + width for left, _, width, _ in viewports)
    bottom = max(top + height for _, top, _, height in viewports)
    return left, top, right - left, bottom - top


def bound_extents(projectors: Sequence[Projector]) -> dict[str, Viewport | None]:
    """What each connector must show. A splitter shows several viewports, and None is any size."""
    shown = {
        name: [one.viewport for one in projectors if one.connector == name and one.viewport]
        for name in (one.connector for one in projectors)
        if name
    }
    return {name: extent(viewports) if viewports else None for name, viewports in shown.items()}


def connectors_of(
    viewports: Sequence[Viewport], outputs: Mapping[str, Viewport]
) -> list[str] | None:
    """The output that shows each viewport, if they fill their outputs and none is a clone."""
    holders = [
        [name for name, place in outputs.items() if extent([place, one]) == place]
        for one in viewports
    ]
    if any(len(names) != 1 for names in holders):
        return None
    names = [name for (name,) in holders]
    for name in names:
        shown = [one for one, its in zip(viewports, names, strict=True) if its == name]
        if extent(shown) != outputs[name]:
            return None
    return names
