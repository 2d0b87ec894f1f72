"""Tables of positions as others publish them, turned into the columns of a tracks file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from appliance.model.errors import UserError
from appliance.storage.files.csv_table import NO_VALUE, folded
from appliance.storage.tables.loose_table import LooseTable
from appliance.storage.tables.tracks import SOURCE, refuse_other_units

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 0.9144, "ft": 0.3048}
NAMES = ("session", "t", "id", "x", "y", "role", "activity", "team", "units", SOURCE)

_METRES_A_DEGREE = 111_195.0  # of latitude, on a sphere
_WITH_UNIT = re.compile(
    r"[\W_](cm|mm|yd|yards|ft|feet|px|ms|pct|perc(ent)?)\W*$|%\W*$|^(lon|lat|lng)", re.I
)
_PAIRS = re.compile(r"(.+?)[\W_]*x"), re.compile(r"x[\W_]*(.+)")
_MOTION = re.compile(r"(.+?)[\W_]+([vad]|(vel|velocity|speed|acc|accel|acceleration)[\W_]*)x", re.I)


@dataclass(frozen=True)
class Layout:
    """What the options of `tagfloor import` say of a table."""

    columns: Mapping[str, str] = field(default_factory=dict)
    fps: float | None = None
    unit: str | None = None  # one of METRES, or deg
    scale: tuple[float, float] | None = None  # metres in one unit of x and of y
    origin: tuple[float, float] | None = None  # in the table's own unit
    drop_ids: Sequence[str] = ()
    tagger: str | None = None  # the word in the role column that means the tagger

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - set(NAMES):
            raise UserError(
                f"--columns sets {min(unknown)!r}. Choose among {', '.join(NAMES[:-2])}."
            )
        if self.unit not in (None, "deg", *METRES):
            raise UserError(f"--unit is {self.unit!r}. Choose among {', '.join(METRES)} and deg.")
        if self.unit and self.scale:
            raise UserError("--unit and --scale both give the size of a step in x. Give one.")
        if self.fps is not None and not 0 < self.fps < np.inf:
            raise UserError(f"--fps is {self.fps}. Give the frames a second, as in 25.")


def read_published(path: Path, layout: Layout) -> tuple[pd.DataFrame, bool]:
    """The tracks in seconds and metres, and whether the table or the layout said what t is."""
    table = LooseTable(path)
    columns = {name: table.find(layout.columns.get(name, name)) for name in NAMES}
    if counts_down := not columns["t"] and layout.columns.get("t", "").startswith("-"):
        columns["t"] = table.find(layout.columns["t"][1:])
    # A column that was given another meaning does not also keep that of its name.
    taken = [columns[name] for name in layout.columns]
    columns |= {n: [] for n in NAMES[:5] if n not in layout.columns and columns[n] in taken}
    pairs = {} if columns["x"] or columns["id"] else _pairs(table.names)
    for name in dict.fromkeys([*layout.columns, *(["t"] if pairs else ["t", "id", "x", "y"])]):
        if not columns[name]:
            listed = ", ".join(table.names[:30])
            raise UserError(
                f"{path} has no column {layout.columns.get(name, name)!r}. Say which holds {name}, "
                f"as in --columns {name}=NAME. It has: {listed}."
            )
    places = pairs or {"": (columns["x"][0], columns["y"][0])}
    _check_named_units(path, table.title(columns["t"][0]), layout.fps, "--fps")
    for x, _ in places.values():
        _check_named_units(path, table.title(x), layout.unit or layout.scale, "--unit or --scale")
    if layout.unit or layout.scale:
        columns["units"] = []  # it is of the table as it was
    else:
        refuse_other_units(path, table.heading)
    texts = {name: some for name, some in columns.items() if some and name not in ("t", "x", "y")}
    table.read({n for some in texts.values() for n in some} - {columns["t"][0]})
    t, is_clock = _seconds(table, columns["t"], layout.fps, counts_down)
    if layout.unit in ("cm", "mm"):
        for column in chain(*places.values()):
            table.refuse_thousands(column, 100, "If it is a fraction, give --scale for --unit.")
    shared = {"t": t} | {name: table.texts(some) for name, some in texts.items()}
    parts = [
        pd.DataFrame(shared | {"x": table.numbers(x), "y": table.numbers(y)}).assign(
            **({"id": player} if pairs else {})
        )
        for player, (x, y) in places.items()
    ]
    frame = _without(pd.concat(parts), layout.drop_ids, path)
    if len(frame) and str(frame["id"].iloc[-1]).strip().lower() in (
        "total",
        "sum",
        "mean",
        "average",
    ):
        raise UserError(f"{path} ends with a row of totals, which is no player. Delete it.")
    frame[["x", "y"]] = _metres(frame[["x", "y"]].to_numpy(), layout).round(4) + 0.0
    if layout.tagger is not None:
        frame["role"] = _roles(frame, layout.tagger, path)
    return frame, is_clock or layout.fps is not None


def _pairs(names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Each player's x and y: as in ann_x and ann_y, x1 and y1, or a name and a blank after it."""
    pairs, lowered = {}, [name.lower() for name in names]
    for x, name in enumerate(lowered):
        for pattern, partner in zip(_PAIRS, (name[:-1] + "y", "y" + name[1:]), strict=True):
            if (match := pattern.fullmatch(name)) and partner in lowered:
                pairs[names[x][slice(*match.span(1))]] = x, lowered.index(partner)
    pairs = {
        player: pair
        for player, pair in pairs.items()
        if not ((motion := _MOTION.fullmatch(names[pair[0]])) and motion[1] in pairs)
    }
    blanks = {
        names[y - 1]: (y - 1, y) for y in range(1, len(names)) if names[y - 1] > names[y] == ""
    }
    # One pair alone is more likely a table with an id column, whose x and y have other names.
    return next((found for found in (pairs, blanks) if len(found) > 1), {})


def _check_named_units(path: Path, name: str, given: object, option: str) -> None:
    if _WITH_UNIT.search(name) and not given:
        raise UserError(
            f"{name} in {path} is not in seconds or metres, by its name. Give {option}."
        )


def _seconds(
    table: LooseTable, columns: list[int], fps: float | None, counts_down: bool
) -> tuple[pd.Series, bool]:
    name = table.names[columns[0]]
    if is_clock := table.is_clock(columns):
        if fps:
            raise UserError("--fps is for frame numbers, and this table has times. Leave it out.")
        t, period = _clock_seconds(table, columns)
        may_count_down = period is not None
    else:
        t, period = table.numbers(columns[0]) / (fps or 1), None
        table.refuse(t.isna(), columns[0], "Fill it in, or delete the row.")
        if fps and fps > 1:
            table.refuse_thousands(columns[0], 1000, "If it is in seconds, leave out --fps.")
        may_count_down = not fps and name.lower() != "t"
    table.refuse(t.abs() > 1e15, columns[0], "Correct it, or delete the row.")
    steps = np.diff(t)
    if counts_down:
        t = t.max() - t
    elif may_count_down and (steps < 0).sum() > 4 * (steps > 0).sum():
        raise UserError(
            f"{name} falls from row to row. If it counts down, give --columns t=-{name}. "
            "If the newest rows come first, sort them."
        )
    elif period:
        t = _unwrapped(t, period)
    return t.round(6), is_clock


def _unwrapped(t: pd.Series, period: float) -> pd.Series:
    """Play that runs through the full hour, or through midnight, goes on counting."""
    times = np.unique(t)
    gaps = np.diff(times, append=times[-1])
    reaches_both_ends = 0 < period - times[-1] + times[0] < 2
    if reaches_both_ends and gaps.max() > 60 and t.iloc[0] > t.iloc[-1]:
        return t.mask(t <= times[gaps.argmax()], t + period)
    return t


def _clock_seconds(table: LooseTable, columns: list[int]) -> tuple[pd.Series, float | None]:
    """Also the seconds after which the clock starts again, unless it has dates."""
    codes, words = pd.factorize(cells := table.texts(columns))
    times, period = pd.Series(words).astype(str).str.strip().str.replace(",", "."), None
    if times.str.fullmatch(r"[0-9:.]*").all():  # minutes and seconds, or hours too
        period = 60 * 60 * (24 if times.str.count(":").max() > 1 else 1)
        seconds = pd.to_timedelta(
            times.where(times.str.count(":") > 1, "0:" + times), errors="coerce"
        )
    else:
        dates = pd.to_datetime(times, format="ISO8601", utc=True, errors="coerce")
        seconds = dates - dates.min()
    t = pd.Series(seconds.dt.total_seconds().to_numpy()[codes], cells.index)
    table.refuse(t.isna(), columns[0], "Give ISO times, as in 2024-05-31 14:00:00.25.")
    return t, period


def _without(frame: pd.DataFrame, ids: Sequence[str], path: Path) -> pd.DataFrame:
    present = {word: folded(str(word).strip()) for word in frame["id"].unique()}
    if unknown := [one for one in ids if folded(one) not in present.values()]:
        listed = ", ".join(map(str, islice(present, 30)))
        raise UserError(f"{path} has no id {unknown[0]!r} for --drop-id. It has: {listed}.")
    dropped = [word for word, name in present.items() if name in map(folded, ids)]
    return frame[~frame["id"].isin(dropped)].copy() if dropped else frame


def _metres(xy: np.ndarray, layout: Layout) -> np.ndarray:
    if layout.unit != "deg":
        return np.asarray(
            (xy - (layout.origin or 0)) * (layout.scale or METRES[layout.unit or "m"])
        )
    if (np.abs(xy) > (360, 90)).any():
        raise UserError("With --unit deg, x is the longitude and y the latitude. Check --columns.")
    origin = layout.origin or np.fmin.reduce(xy, initial=np.nan)
    return np.asarray((xy - origin) * _METRES_A_DEGREE * (np.cos(np.radians(origin[1])), 1))


def _roles(frame: pd.DataFrame, tagger: str, path: Path) -> pd.Series:
    """Without a role column, `tagger` is an id."""
    column = "role" if "role" in frame else "id"
    words = {word: folded(str(word).strip()) for word in frame[column].unique()}
    if folded(tagger) not in words.values():
        raise UserError(f"no {column} in {path} is {tagger!r}. Correct --tagger.")
    roles = {word: "tagger" if one == folded(tagger) else "runner" for word, one in words.items()}
    if column == "id":
        return frame["id"].map(roles)
    # An instant at which nobody has a role was not labelled.
    has_role = frame["role"].map({word: one not in NO_VALUE for word, one in words.items()})
    instants = [frame[name].to_numpy() for name in ("session", "t") if name in frame]
    return frame["role"].map(roles).where(has_role.groupby(instants).transform("any"), "")
