"""A survey, a calibration and an acceptance report, in words."""

from typing import Any

from appliance.commissioning.survey import LEAST_CONTRAST
from appliance.system.terminal import counted, row

Figures = dict[str, Any]

_MOST_BLIND_PARTS = 6
_PICTURE = (
    "\n{size[0]:g} x {size[1]:g} m round ({middle[0]:g}, {middle[1]:g}), "
    "its width along {width_along}"
)
_LENS = (
    "\n  lens at ({lens[0]:g}, {lens[1]:g}), {lens[2]:g} m up, picture's top to the {top_towards}"
)
_PLACE = "({position[0]:g}, {position[1]:g}), {position[2]:g} m up"
_GOOD_ROOM = "2 m all round takes a room of {good_room[0]:g} x {good_room[1]:g} m"
_WALLS = {
    "unknown": _GOOD_ROOM,
    "unsafe": "TOO NEAR TO RUN: {clearance:g} m from the field. Choose a smaller field",
    "tight": "only {clearance:g} m from the field; " + _GOOD_ROOM,
    "good": "{clearance:g} m from the field",
}


def survey_text(layout: Figures) -> str:
    sensors = [str(len(layout["sensors"])), *map(_mounting, layout["sensors"])]
    rows = [("field", _size(layout["field"])), ("sensors", "\n".join(sensors))]
    return _rows(rows + _layout_rows(layout))


def quote_text(quote: Figures) -> str:
    crowd, off = quote["crowd"], quote["misalignment"]
    hidden = f"a child is hidden for {100 * crowd['hidden_share']:.0f} % of the time at worst"
    lost = (
        f"hung 0.3 m and 8 degrees off, they may lose {100 * off['lost_share']:.0f} % of the field"
    )
    in_beam, in_obstacle = ", ".join(quote["in_beam"]), ", ".join(quote["in_obstacle"])
    too_far = ", ".join(quote["out_of_reach"])
    rows = [
        ("crowd", hidden if crowd["is_good"] else f"TOO FLAT A VIEW: {hidden}"),
        ("tolerance", lost if off["is_good"] else f"LITTLE TO SPARE: {lost}"),
        ("in the way", in_beam and f"IN A PROJECTOR'S BEAM: {in_beam}"),
        ("in the way", in_obstacle and f"IN AN OBSTACLE: {in_obstacle}"),
        ("walls", _WALLS[quote["walls"]["verdict"]].format_map(quote["walls"])),
        ("light", "\n".join(_brightness(quote["light"])) if quote["light"] else ""),
        ("computers", "\n".join(map(_computer, quote["computers"]))),
        ("cables", too_far and f"TOO FAR FROM THEIR COMPUTER: {too_far}"),
        ("parts", "\n".join(map("{count} x {part}".format_map, quote["parts"]))),
    ]
    return f"{survey_text(quote)}\n{_rows(rows)}"


def _mounting(sensor: Figures) -> str:
    aim = "straight down, its top to the {top_towards}"
    if sensor["top_degrees"] % 45:
        aim += " ({top_degrees} degrees from x)"
    if sensor["tilt_degrees"]:
        aim = "tilted {tilt_degrees} degrees, at ({aim[0]:g}, {aim[1]:g}) on the floor"
        aim += ", on its side with its top to the {top_towards}" * sensor["is_on_its_side"]
    return f"{{name}} at {_PLACE}\n  {aim}".format_map(sensor)


def _computer(computer: Figures) -> str:
    cameras = ", ".join(computer["cables"])
    return f"{{name}} at {_PLACE}".format_map(computer) + f", for {cameras}" * bool(cameras)


def _brightness(light: Figures) -> list[str]:
    lines = [f"{100 * light['missed_share']:.0f} % of it misses the field"]
    if light["shaded_share"]:
        lines.append(f"obstacles shade {100 * light['shaded_share']:.1f} % of the field")
    remedies = ["projectors of {least_lumens} lumens"] * bool(light["least_lumens"])
    if light["picture_lux"] is not None:
        lines.append("{picture_lux} lux on the floor")
        remedies.append("a room of {most_room_lux} lux at most")
    if light["contrast"]:
        lines[-1] = (
            "TOO DIM: " * light["is_too_dim"] + lines[-1] + ", a contrast of {contrast} to 1"
        )
    if not remedies:
        lines.append("give --lumens and --lux for the contrast")
    elif light["is_too_dim"] is not False:
        lines.append(f"a contrast of {LEAST_CONTRAST:g} to 1 needs {', or '.join(remedies)}")
    return [line.format_map(light) for line in lines]


def _layout_rows(layout: Figures) -> list[tuple[str, str]]:
    seams = [_overlap(seam) for seam in layout["seams"] if seam["verdict"] != "good"]
    if layout["seams"] and not seams:
        least = min(one["adult_overlap"] for one in layout["seams"])
        seams = [f"{least} m or more, at 1.8 m"]
    lit = "none is described, so all the field counts as lit"
    if layout["projectors"]:
        lit = f"{layout['projectors']}; " + _light(layout["field"], layout["lit_field"])
        for picture in layout["pictures"]:
            lit += (_PICTURE + _LENS * ("lens" in picture)).format_map(picture)
    too_high, masked = ", ".join(layout["too_high"]), 100 * layout["masked_share"]
    return [
        ("too high", too_high and f"{too_high}: a child's head is out of range"),
        ("overlaps", "\n".join(seams)),
        *((who, _coverage(seen)) for who, seen in layout["coverage"].items()),
        ("masks", f"nobody is seen on {masked:.1f} % of the field" if masked else ""),
        ("projectors", lit),
        ("players", f"up to {layout['player_limit']} at a time"),
    ]


def _light(field: list[float], lit: list[float] | None) -> str:
    if lit == field:
        return "all the field is lit"
    if not lit:
        return "the field is not lit"
    return f"only {_size(lit)} is lit, and nobody plays on the rest"


def _overlap(seam: Figures) -> str:
    between, overlap = "between {} and {}".format(*seam["sensors"]), seam["adult_overlap"]
    if seam["verdict"] == "thin":
        return f"thin seam {between}: {overlap:.2f} m at 1.8 m"
    child = seam["child_overlap"] or 0
    for_child = f", {-child:.2f} m at 1.1 m" if child < 0 else ""
    return f"BLIND STRIP {between}: {-overlap:.2f} m wide at 1.8 m{for_child}"


def _coverage(seen: Figures) -> str:
    parts = sorted(seen["blind"], key=lambda part: -part["square_metres"])
    lines = [
        "blind: {square_metres} m2 within x {x[0]} to {x[1]}, y {y[0]} to {y[1]}\n"
        "  the nearest view is {nearest}'s".format(**part)
        for part in parts[:_MOST_BLIND_PARTS]
    ]
    if len(parts) > _MOST_BLIND_PARTS:
        lines.append(f"and {counted(len(parts) - _MOST_BLIND_PARTS, 'smaller part')}")
    return "\n".join([f"head seen on {100 * seen['share']:.1f} % of the field", *lines])


def step_text(step: str, found: Figures) -> str:
    return _rows(_STEP_ROWS[step](found))


def _names(found: Figures) -> list[tuple[str, str]]:
    lines = [f"{one['name']}: {one['serial'] or 'no serial'}" for one in found["sensors"]]
    return [("cameras", "\n".join(lines))]


def _floors(found: Figures) -> list[tuple[str, str]]:
    def floor(one: Figures) -> str:
        if not one["has_background"]:
            return "not measured"
        if one["floor_error_cm"] is None:
            return "no floor reads, so height and tilt come from the walk"
        text = "{position[2]:.2f} m up, tilt {tilt_degrees} degrees, warp {floor_error_cm} cm"
        return text.format(**one)

    return [("floor", "\n".join(f"{one['name']}: {floor(one)}" for one in found["sensors"]))]


def _seams(found: Figures) -> list[tuple[str, str]]:
    pose = "{name}: ({position[0]:.2f}, {position[1]:.2f}), yaw {rotation[2]:.1f} degrees"
    poses = map(pose.format_map, found["sensors"])
    seams = [
        "{sensors[0]} and {sensors[1]}: error {error_cm} cm, ".format(**seam)
        + counted(seam["crossings"], "crossing")
        + "; needs more walking" * bool(seam["advice"])
        for seam in found["seams"]
    ]
    return [("poses", "\n".join(poses)), ("seams", "\n".join(seams))]


def _picture(found: Figures) -> list[tuple[str, str]]:
    picture, field = found["picture"], _size(found["field"])
    if found["field"] != found["planned_field"]:
        field += f"; the rest of the planned {_size(found['planned_field'])} is not lit"
    text = "{screen[0]} x {screen[1]}, error {error_cm} cm on marks that the fit did not use"
    if picture and picture["overlap_cm"]:
        text += "; overlaps agree within about {overlap_cm} cm"
    return [("picture", text.format(**picture) if picture else "not measured"), ("field", field)]


_STEP_ROWS = {"names": _names, "background": _floors, "sensors": _seams, "projector": _picture}


def acceptance_text(report: Figures) -> str:
    verdict = "ACCEPTED: the playground is ready." if report["accepted"] else "NOT ACCEPTED"
    rows = [("calibrated", report["date"] or "at no known date")]
    rows += [one for of_step in _STEP_ROWS.values() for one in of_step(report)]
    rows += _layout_rows(report["layout"])
    failures = _rows([("to do", failure) for failure in report["failures"]])
    return "\n\n".join(filter(None, [verdict, failures, _rows(rows)]))


def history_text(found: Figures) -> str:
    rows = [
        (str(one["number"] or "current"), f"{one['date'] or 'no date'}  {one['change']}")
        for one in found["calibrations"]
    ]
    return _rows(rows) or "There is no calibration yet."


def _size(size: list[float]) -> str:
    return f"{size[0]:g} x {size[1]:g} m"


def _rows(rows: list[tuple[str, str]]) -> str:
    return "\n".join(row(name, text) for name, text in rows if text)
