"""The third step: where each projector's picture lies, from someone standing on its marks."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import numpy as np

from appliance.commissioning.io import CalibrationIO
from appliance.commissioning.lit_field import LitField, fit_field
from appliance.commissioning.poses import entry, foot_of, moved, revised
from appliance.commissioning.stillness import Stillness
from appliance.model.errors import UserError
from appliance.model.frames import Frame
from appliance.model.scene import Guide, Mark
from appliance.perception.coverage import ADULT_HEIGHT
from appliance.perception.tracker import Tracker
from appliance.site.calibration import CalibratedSite, Calibration, MovedMask, PictureFit
from appliance.site.camera import Camera
from appliance.site.schema import FARTHEST, PICTURE_CORNERS, Mask, Projector
from appliance.storage.site.backgrounds import load_backgrounds
from native.arrays import Flags, Floats

WORST_CM = 8.0
CHECKS = 4  # marks for each projector that the fit does not use

_FIRST_MARKS = 0.35 * np.array(PICTURE_CORNERS, float)
_ALL_MARKS = np.array(list(product(np.linspace(-0.92, 0.92, 24), repeat=2)))
_PATIENCE_SECONDS = 30.0  # after which a mark is taken to be out of reach
_MISSTEP, _MOST_REPEATS = 0.12, 4
_WELL_IN_VIEW, _BEYOND_FIELD, _LEAST_SPREAD = 0.2, 0.3, 0.12

Pair = tuple[Floats, Floats]
"""A mark in the picture, and where someone stood for it."""


def calibrate_projectors(site: CalibratedSite, io: CalibrationIO, marks: int) -> Calibration:
    screen = io.screen()
    if not screen:
        raise UserError(
            "the display is not drawing, so there are no marks to stand on. "
            "`tagfloor status` says why."
        )
    viewports = [one.viewport for one in site.projectors] or [None]
    for left, top, width, height in filter(None, viewports):
        if left + width > screen[0] or top + height > screen[1]:
            raise UserError(
                f"the viewport {[left, top, width, height]} does not fit the screen of {screen[0]} "
                f"x {screen[1]}. Connect every projector, or correct the site file."
            )
    cameras = list(map(Camera.of, site.sensors, io.shapes))
    tracker = Tracker(cameras, load_backgrounds(site, io.shapes), site)
    frames = io.frames(range(len(cameras)), lambda *_: True)
    surveys = [
        _Survey(site, io, tracker, frames, number).run(marks) for number in range(len(viewports))
    ]
    corners, errors = zip(*surveys, strict=True)
    field = fit_field(site.planned.field, corners, [one.footprint(ADULT_HEIGHT) for one in cameras])
    projectors = [
        Projector(corners=field.points(one).round(4).tolist(), viewport=viewport)
        for one, viewport in zip(corners, viewports, strict=True)
    ]
    fit = PictureFit(
        projectors=tuple(projectors),
        screen=screen,
        lit_field=field.size,
        sought_field=site.planned.field.size,
        error_cm=max(errors),
    )
    sensors = [moved(one, field.place(foot_of(one)), field.turn) for one in site.sensors]
    entries = {sensor.name: entry(site, sensor, is_aligned=True) for sensor in sensors}
    masks = tuple(_kept_in_place(site, mask, field) for mask in site.planned.masks)
    return revised(site, entries).model_copy(update={"picture": fit, "masks": masks or None})


def _kept_in_place(site: CalibratedSite, mask: Mask, field: LitField) -> MovedMask:
    """The field moves, and the bench or the post beneath a mask does not."""
    before = site.calibration.moved(mask)
    corners = field.points(np.array(before.corners if before else mask.outline)).clip(
        -FARTHEST, FARTHEST
    )
    return MovedMask(written=mask, corners=corners.round(4).tolist())


class _Survey:
    """Leads the installer from mark to mark in one projector's picture."""

    def __init__(
        self,
        site: CalibratedSite,
        io: CalibrationIO,
        tracker: Tracker,
        frames: Iterator[Frame],
        number: int,
    ) -> None:
        self._site, self._io, self._tracker, self._frames = site, io, tracker, frames
        self._number, self._shown, self._planned = number, 0, 0
        self._repeats = 0

    def run(self, marks: int) -> tuple[Floats, float]:
        """The picture's corners on the floor, and the error in centimetres on unused marks."""
        self._planned = len(_FIRST_MARKS) + marks + CHECKS
        pairs = self._measure(_FIRST_MARKS)
        self._require(pairs, 3)
        pairs += self._measure(self._spread(pairs, marks))
        self._require(pairs, 6)
        pairs = self._without_missteps(pairs)
        homography = _homography(pairs)
        checks = self._measure(self._spread(pairs, CHECKS))
        checks = [self._again(one) if _miss(homography, one) > _MISSTEP else one for one in checks]
        self._require(checks, 2, needs_spread=False)
        error = 100 * math.sqrt(np.mean([_miss(homography, pair) ** 2 for pair in checks]))
        weights = np.column_stack([PICTURE_CORNERS, [1] * 4]) @ homography[2]
        if not (error <= WORST_CM and (weights > 0.05).all()):
            raise UserError(
                f"the marks of projector {self._number + 1} are {error:.0f} cm from where its fit "
                "puts them. Stand upright and in the middle of each mark. If that does not help, "
                "run `tagfloor calibrate sensors` again."
            )
        return _on_floor(homography, np.array(PICTURE_CORNERS, float)), round(error, 1)

    def _measure(self, marks: Floats) -> list[Pair]:
        pairs = []
        for mark in marks:
            self._shown += 1
            place = self._stand_on(mark, f"Mark {self._shown} of {self._planned}")
            if place is not None:
                pairs.append((mark, place))
        return pairs

    def _again(self, pair: Pair) -> Pair:
        self._repeats += 1
        place = self._stand_on(pair[0], "Once more: step off it, and on again")
        return pair if place is None else (pair[0], place)

    def _stand_on(self, mark: Floats, advice: str) -> Floats | None:
        stillness, start = Stillness(), math.inf
        shown = Mark(self._number, *mark.tolist())
        for frame in self._frames:
            self._tracker.update(frame)
            start, people = min(start, frame.t), self._tracker.tracks(frame.t)
            if len(people) == 1 and people[0].measured:
                stillness.see(frame.t, np.array([people[0].x, people[0].y]))
            if stillness.progress >= 1:
                return stillness.place
            if frame.t - start > _PATIENCE_SECONDS:
                break
            words = advice if len(people) < 2 else "Only one person may be in view"
            self._io.show(Guide("Stand on the mark", words, stillness.progress, shown))
        return None

    def _require(self, pairs: list[Pair], fewest: int, needs_spread: bool = True) -> None:
        name = f"projector {self._number + 1}"
        if len(pairs) < fewest:
            raise UserError(
                f"one person alone was seen standing on only {len(pairs)} of the marks of {name}. "
                "Check that it is on, and that its picture lies in the sensors' view."
            )
        places = np.array([place for _, place in pairs])
        if needs_spread and np.linalg.eigvalsh(np.cov(places.T))[0] < _LEAST_SPREAD**2:
            raise UserError(
                f"the places where you stood for {name} lie on one line, which fixes no picture. "
                "Stand on each mark."
            )

    def _spread(self, pairs: list[Pair], count: int) -> Floats:
        """Marks within reach, as far as can be from all others, in an order that saves walking."""
        places = _on_floor(_homography(pairs), _ALL_MARKS)
        is_usable = _is_within_reach(self._site, places)
        if is_usable.sum() < count:
            raise UserError(
                f"the picture of projector {self._number + 1} hardly lies on the field. Aim it, or "
                "correct the sensors' positions in the site file and run `tagfloor setup --afresh`."
            )
        marks, places = _ALL_MARKS[is_usable], places[is_usable]
        taken, chosen = [place for _, place in pairs], []
        for _ in range(count):
            apart = np.linalg.norm(places[:, None] - taken, axis=-1).min(axis=1)
            chosen.append(int(apart.argmax()))
            taken.append(places[chosen[-1]])
        around = places[chosen] - places.mean(axis=0)
        return np.asarray(marks[chosen][np.arctan2(around[:, 1], around[:, 0]).argsort()])

    def _without_missteps(self, pairs: list[Pair]) -> list[Pair]:
        """Someone who stopped on the way is asked to that mark again."""
        while self._repeats < _MOST_REPEATS:
            median = _homography(pairs, cv2.LMEDS)
            misses = [_miss(median, pair) for pair in pairs]
            worst = int(np.argmax(misses))
            if misses[worst] <= _MISSTEP:
                break
            before, pairs[worst] = pairs[worst], self._again(pairs[worst])
            if math.dist(before[1], pairs[worst][1]) < _MISSTEP / 2:
                break  # no misstep: the checks will judge it
        return pairs


def _is_within_reach(site: CalibratedSite, places: Floats) -> Flags:
    heads = np.column_stack([places, [ADULT_HEIGHT] * len(places)])
    clearance = np.max([Camera.of(sensor).clearance(heads) for sensor in site.sensors], axis=0)
    is_usable = [
        site.planned.field.contains(x, y, _BEYOND_FIELD)
        and not any(mask.covers(x, y, _BEYOND_FIELD) for mask in site.masks)
        for x, y in places
    ]
    return np.asarray(is_usable & (clearance > _WELL_IN_VIEW))


def _homography(pairs: Sequence[Pair], method: int = 0) -> Floats:
    """From the picture to the floor. A few marks fix no keystone, so with those there is none."""
    marks, places = map(np.array, zip(*pairs, strict=True))
    if len(pairs) > len(_FIRST_MARKS):
        homography = cv2.findHomography(marks, places, method)[0]
        if homography is not None and np.isfinite(homography).all():
            return np.asarray(homography, float)
    affine = np.linalg.lstsq(np.column_stack([marks, [1] * len(marks)]), places)[0]
    return np.vstack([affine.T, [0, 0, 1]])


def _on_floor(homography: Floats, marks: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(marks[None], homography)[0], float)


def _miss(homography: Floats, pair: Pair) -> float:
    return math.dist(_on_floor(homography, pair[0][None])[0], pair[1])
