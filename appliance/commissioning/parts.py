"""What a rig is built from: its computers, where they hang, and the cables between."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from appliance.commissioning.room import Beam, Box
from appliance.site.schema import MAX_NODE_SENSORS, Sensor, Site
from native.arrays import Floats

BOX = "box"

_SLACK = 0.3  # metres of cable, for plugs and bends
_PASSIVE_USB, _PASSIVE_VIDEO = 5, 10  # metres, beyond which a cable needs electronics


def computers(site: Site, in_the_way: Sequence[Beam | Box]) -> list[dict[str, Any]]:
    """The box and the nodes, each with the metres of cable to its cameras. The box comes first.

    A site that names nodes keeps them. Any other is given the fewest that its cables need.
    """
    middle, places = np.array(site.field.size) / 2, _places(site.sensors, in_the_way)
    if nodes := sorted({one.node for one in site.sensors if one.node}):
        names = [BOX, *nodes]
        members = [[one for one in site.sensors if one.node == node] for node in (None, *nodes)]
        groups = [(_nearest(places, its or site.sensors), its) for its in members]
    else:
        groups = _groups(site.sensors, places)
        groups.sort(key=lambda group: round(math.dist(group[0][:2], middle), 2))
        names = [BOX, *(f"node-{number}" for number in range(1, len(groups)))]
    return [
        {
            "name": name,
            "position": place.round(2).tolist(),
            "cables": {one.name: math.ceil(math.dist(one.position, place) + _SLACK) for one in its},
        }
        for name, (place, its) in zip(names, groups, strict=True)
    ]


def _places(sensors: Sequence[Sensor], in_the_way: Sequence[Beam | Box]) -> Floats:
    """Where a computer may hang: at a camera, or halfway between two."""
    mounts = np.array([one.position for one in sensors])
    places = np.array([np.mean(pair, axis=0) for pair in combinations_with_replacement(mounts, 2)])
    places[:, 2] = mounts[:, 2].max()  # so that it is in no camera's view
    for one in in_the_way:
        places = places[~one.holds(places)]
    return np.vstack([places, mounts])


def _nearest(places: Floats, sensors: Sequence[Sensor]) -> Floats:
    apart = np.linalg.norm(places[:, None] - [one.position for one in sensors], axis=2)
    return np.asarray(places[apart.max(axis=1).argmin()])


def _groups(sensors: Sequence[Sensor], places: Floats) -> list[tuple[Floats, list[Sensor]]]:
    """The camera with the fewest others in reach gets the next computer, and shares it."""
    mounts = np.array([one.position for one in sensors])
    reaches = np.array([one.sensor_model.cable_reach - _SLACK for one in sensors])
    apart = np.linalg.norm(places[:, None] - mounts, axis=2)
    is_near, groups = apart <= reaches, []
    while is_near.any():
        company = (is_near.T.astype(float) @ is_near > 0).sum(axis=1)
        loneliest = np.where(company, company, np.inf).argmin()
        lengths = np.where(is_near, apart, np.inf)
        lengths[:, loneliest] = 0
        choices = [
            (place, taken[is_near[place, taken]])
            for place, taken in enumerate(lengths.argsort(axis=1)[:, :MAX_NODE_SENSORS])
            if is_near[place, loneliest]
        ]
        place, taken = min(choices, key=lambda one: (-len(one[1]), apart[one].max()))
        groups.append((places[place], [sensors[one] for one in sorted(taken)]))
        is_near[:, taken] = False
    return groups


def parts_list(site: Site, hosts: Sequence[dict[str, Any]], ceiling: float) -> list[dict[str, Any]]:
    parts: Counter[str] = Counter(one.sensor_model.title for one in site.sensors)
    box, nodes = hosts[0], hosts[1:]
    lenses = [one.position for one in site.projectors if one.position]
    parts["projector, rated for pointing down"] = len(site.projectors)
    parts[f"box, with {max(len(site.projectors), 1)} video out"] = 1
    parts["node computer"] = len(nodes)
    # The other ports are for PJLink and the building's network.
    parts[f"gigabit switch, {len(hosts) + len(site.projectors) + 1} ports or more"] = bool(nodes)
    parts["mains socket, at the mounts"] = len(hosts) + len(site.projectors) + bool(nodes)
    lengths = {name: metres for host in hosts for name, metres in host["cables"].items()}
    for sensor in site.sensors:
        model, metres = sensor.sensor_model, lengths[sensor.name]
        parts[f"{model.cable} cable, {metres} m" + ", active" * (metres > _PASSIVE_USB)] += 1
    for node in nodes:
        parts[f"network cable, {_run(box['position'], node['position'], ceiling)} m"] += 1
    parts["network cable, 1 m"] += bool(nodes)
    for lens in lenses:
        metres = _run(box["position"], lens, ceiling)
        parts[f"HDMI cable, {metres} m" + ", optical" * (metres > _PASSIVE_VIDEO)] += 1
    parts["HDMI cable, to be measured"] = unplaced = len(site.projectors) - len(lenses)
    hung = [*(one.position for one in site.sensors), *lenses, *(one["position"] for one in hosts)]
    parts["mount, with a safety cable and a ball cage"] = len(hung) + unplaced
    parts.update(
        f"drop pole, {drop:g} m" for *_, z in hung if (drop := round(ceiling - z, 1)) > 0.2
    )
    return [{"part": part, "count": int(count)} for part, count in parts.items() if count]


def _run(start: Sequence[float], end: Sequence[float], ceiling: float) -> int:
    """Metres of cable, up to the ceiling and square along it, in lengths that are sold."""
    across = abs(start[0] - end[0]) + abs(start[1] - end[1])
    return 5 * math.ceil((across + 2 * ceiling - start[2] - end[2] + 1) / 5)
