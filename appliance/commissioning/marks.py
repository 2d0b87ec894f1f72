"""The third step: where each projector's picture lies, from someone standing on its marks.

The last four marks are left out of the fit, and measure its error. Further marks go wherever in an
overlap the fit is least certain, until neighbours are likely to agree.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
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
from appliance.perception.coverage import ADULT_HEIGHT, view_of
from appliance.perception.tracker import Tracker
from appliance.site.calibration import CalibratedSite, Calibration, MovedMask, PictureFit
from appliance.site.camera import Camera
from appliance.site.outputs import Viewport, connectors_of
from appliance.site.schema import FARTHEST, PICTURE_CORNERS, Mask, Projector
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.system.terminal import counted
from native.arrays import Flags, Floats

WORST_CM = 8.0
CHECKS = 4  # marks for each projector that the fit does not use

_FIRST_MARKS = 0.35 * np.array(PICTURE_CORNERS, float)
_ALL_MARKS = np.array(list(product(np.linspace(-0.92, 0.92, 24), repeat=2)))
_PATIENCE_SECONDS = 30.0  # after which a mark is taken to be out of reach
_MISSTEP, _MOST_REPEATS = 0.12, 4
_OVERLAP_MARKS = np.array(list(product(np.linspace(-0.96, 0.96, 49), repeat=2)))
# Two fits with the same standard error are less than this many of it apart, 99 times in 100.
_ERRORS_APART = 3.0
_OVERLAP_CM = 1.6  # aimed at, so that 2 holds all along an overlap
_MOST_OVERLAP_MARKS, _LEAST_STEP = 36, 0.6  # for each neighbour; metres from one mark to the next
_WALKING_COST = 0.02  # for each metre, against the share by which a mark's place is less certain
_WELL_IN_VIEW, _BEYOND_FIELD, _LEAST_SPREAD = 0.2, 0.3, 0.12

Pair = tuple[Floats, Floats]
"""A mark in the picture, and where someone stood for it."""


def calibrate_projectors(
    site: CalibratedSite, io: CalibrationIO, marks: int, outputs: Mapping[str, Viewport]
) -> Calibration:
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
    connectors = _connectors(site, [one or (0, 0, *screen) for one in viewports], outputs)
    cameras = list(map(Camera.of, site.sensors, io.shapes))
    tracker = Tracker(cameras, load_backgrounds(site, io.shapes), site)
    frames = io.frames(range(len(cameras)), lambda *_: True)
    surveys = [_Survey(site, io, tracker, frames, number) for number in range(len(viewports))]
    for survey in surveys:
        survey.run(marks)
    overlap_cm = max(survey.match_neighbours(surveys) for survey in surveys)
    corners, errors = zip(*(survey.result() for survey in surveys), strict=True)
    field = fit_field(site.planned.field, corners, [view_of(one, ADULT_HEIGHT) for one in cameras])
    projectors = [
        Projector(corners=field.points(one).round(4).tolist(), viewport=viewport, connector=name)
        for one, viewport, name in zip(corners, viewports, connectors, strict=True)
    ]
    fit = PictureFit(
        projectors=tuple(projectors),
        screen=screen,
        lit_field=field.size,
        sought_field=site.planned.field.size,
        error_cm=max(errors),
        overlap_cm=round(overlap_cm, 1) or None,
    )
    sensors = [moved(one, field.place(foot_of(one)), field.turn) for one in site.sensors]
    entries = {sensor.name: entry(site, sensor, is_aligned=True) for sensor in sensors}
    masks = tuple(_kept_in_place(site, mask, field) for mask in site.planned.masks)
    return revised(site, entries).model_copy(update={"picture": fit, "masks": masks or None})


def _connectors(
    site: CalibratedSite, viewports: Sequence[Viewport], outputs: Mapping[str, Viewport]
) -> Sequence[str | None]:
    """Each projector keeps its connector, or is bound to the output that shows its viewport."""
    if any(one.connector for one in site.projectors):
        return [one.connector for one in site.projectors]
    if len(set(outputs.values())) > len(viewports):
        raise UserError(
            f"there are screens on {' and '.join(outputs)}, but the site has "
            f"{counted(len(viewports), 'projector')}. Unplug any other screen and restart "
            "tagfloor-xorg, or give each [[projectors]] table its `connector`."
        )
    return connectors_of(viewports, outputs) or [None] * len(viewports)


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
        self._pairs: list[Pair] = []
        self._checks: list[Pair] = []

    def run(self, marks: int) -> None:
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
        self._pairs, self._checks = pairs, checks
        self.result()  # a refusal should not wait for the other projectors

    def match_neighbours(self, surveys: Sequence["_Survey"]) -> float:
        """Asks for marks in its overlaps, each where the fit is least sure, until it is sure.

        Returns the centimetres by which it may then disagree with a neighbour.
        """
        places = _on_floor(_homography(self._pairs), _OVERLAP_MARKS)
        is_usable = _is_within_reach(self._site, places)
        shared = [one.lights(places) & is_usable for one in surveys if one is not self]
        shared = [is_shared for is_shared in shared if is_shared.any()]
        if not shared:
            return 0.0
        is_shared = np.any(shared, axis=0)
        marks, places, here = _OVERLAP_MARKS[is_shared], places[is_shared], np.full(2, -np.inf)
        for number in range(_MOST_OVERLAP_MARKS * len(shared)):
            doubts = 100 * _ERRORS_APART * _standard_errors(self._pairs, marks)
            walks = np.linalg.norm(places - here, axis=1).clip(max=FARTHEST)
            if doubts.max() <= _OVERLAP_CM or walks.max() < _LEAST_STEP:
                break
            worth = doubts / doubts.max() - _WALKING_COST * walks
            best = np.where(walks < _LEAST_STEP, -np.inf, worth).argmax()
            place = self._stand_on(marks[best], f"Matching the pictures: mark {number + 1}")
            here = places[best]
            if place is None:
                is_elsewhere = np.linalg.norm(places - here, axis=1) >= _LEAST_STEP
                marks, places = marks[is_elsewhere], places[is_elsewhere]
                if not len(marks):
                    break
            elif math.dist(place, here) < _MISSTEP:
                self._pairs.append((marks[best], place))
        doubts = _ERRORS_APART * _standard_errors(self._pairs, _OVERLAP_MARKS[is_shared])
        return 100 * float(doubts.max())

    def lights(self, places: Floats) -> Flags:
        marks = _on_floor(np.linalg.inv(_homography(self._pairs)).astype(float), places)
        return np.asarray(np.abs(marks).max(axis=1) < 1)

    def result(self) -> tuple[Floats, float]:
        """The picture's corners on the floor, and the error in centimetres on unused marks."""
        homography = _homography(self._pairs)
        error = 100 * math.sqrt(np.mean([_miss(homography, pair) ** 2 for pair in self._checks]))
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


def _standard_errors(pairs: Sequence[Pair], marks: Floats) -> Floats:
    """Metres by which the fit may misplace each mark, from how the pairs scatter about it."""
    homography = _homography(pairs)

    def slopes(some: Floats) -> Floats:
        """Of x and of y on the floor, with respect to the homography's nine numbers."""
        own = np.column_stack([some, np.ones(len(some))])
        own /= own @ homography[2:].T
        factors = np.dstack([np.tile(np.eye(2), (len(some), 1, 1)), -_on_floor(homography, some)])
        return np.asarray((factors[..., None] * own[:, None, None]).reshape(-1, 2, 9)[..., :8])

    fitted = slopes(np.array([mark for mark, _ in pairs])).reshape(-1, 8)
    variance = sum(_miss(homography, pair) ** 2 for pair in pairs) / (len(fitted) - 8)
    spreads = slopes(marks) @ np.linalg.pinv(fitted)
    return np.asarray(np.sqrt(variance * (spreads**2).sum(axis=(1, 2))))


def _on_floor(homography: Floats, marks: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(marks[None], homography)[0], float)


def _miss(homography: Floats, pair: Pair) -> float:
    return math.dist(_on_floor(homography, pair[0][None])[0], pair[1])
