"""Tracks and worn headings in; tracks out, with the ids that the tracker mixed up put right.

A worn sensor is bound to the one track whose direction of travel keeps a steady angle to its
heading. When two tracks pass close, each sensor's turns are compared with both, and their ids are
exchanged when both are almost surely wrong. Players who stand still, or run side by side, give no
evidence.
"""

import math
from collections.abc import Sequence

import numpy as np

from appliance.model.headings import MOST_SENSORS, SILENT_SECONDS, HeadingSample
from appliance.model.tracks import Correction, Track
from appliance.perception.gyro.bindings import NOBODY, Bindings
from appliance.perception.gyro.hypotheses import EvidenceDiscount, IdentityHypotheses
from appliance.perception.gyro.movement import (
    PLACES,
    STEP_SECONDS,
    CloseEncounters,
    TrackMotion,
    WornHeadings,
)
from appliance.perception.gyro.turning import Turning
from native.arrays import Flags, Indices

_PAPER_SECONDS = 2.25  # the tag paper, section 5.3: 45 frames of disagreement

_FAR_SWAP_CHANCE = 0.001  # for two anywhere that both disagree with their sensors
_SURELY_WRONG, _LIKELY_RIGHT = 0.003, 0.9
_SURELY_WRONG_ALONE = 0.0005  # with no second sensor to bear it out
_LEAST_STIR = 0.002  # radians in a step; a worn sensor is hardly ever so still
# Doubt is the log odds that a sensor has stopped following any track that could be its wearer's.
_AGREES, _DISAGREES, _ASTRAY = 1.5, 5.0, 20.0


class IdentityCorrector:
    def __init__(self) -> None:
        self._courses, self._chests = TrackMotion(), WornHeadings()
        self._encounters, self._bindings, self._turning = CloseEncounters(), Bindings(), Turning()
        self._hypotheses, self._discount = IdentityHypotheses(), EvidenceDiscount()
        self._doubt, self._agreed_at = np.zeros(MOST_SENSORS), np.zeros(MOST_SENSORS)
        self._shown: dict[int, int] = {}  # by the tracker's id, for those that were corrected
        self._heard_at = self._stepped_at = -math.inf

    def update(
        self, t: float, tracks: list[Track], samples: Sequence[HeadingSample]
    ) -> tuple[list[Track], list[Correction]]:
        """The tracks in the same order, and the corrections that were made just now."""
        if samples:
            self._chests.hear(samples)
            self._heard_at = t
        corrections = []
        # It rests once a step has found every sensor silent.
        if self._stepped_at < self._heard_at + SILENT_SECONDS:
            self._seat(tracks)
            self._courses.follow(t, tracks)
            if t - self._stepped_at > 0.9 * STEP_SECONDS:
                self._step(t)
                corrections = self._judge(t)
        return self.relabel(tracks), corrections

    def relabel(self, tracks: list[Track]) -> list[Track]:
        """The tracks with the corrections so far applied to their ids."""
        shown = self._shown
        return [one._replace(id=shown[one.id]) if one.id in shown else one for one in tracks]

    def players(self) -> dict[int, int]:
        """The id of each sensor's wearer, for the sensors that have found one."""
        ids = {place: self._id(number) for number, place in self._courses.places.items()}
        places = enumerate(self._bindings.places.tolist())
        return {sensor: ids[place] for sensor, place in places if place != NOBODY}

    def _id(self, number: int) -> int:
        return self._shown.get(number, number)

    def _seat(self, tracks: list[Track]) -> None:
        bindings, courses = self._bindings, self._courses
        for place in courses.seat(tracks):
            # The body that vanished may have been the wearer of another track's sensor.
            vanished = self._hypotheses.likeliest(bindings.places) == place
            self._release((bindings.places != NOBODY) & (vanished | (bindings.places == place)))
            self._hypotheses.settle(place)
            bindings.forget_place(place)

    def _step(self, t: float) -> None:
        bindings, courses = self._bindings, self._courses
        self._stepped_at = t
        courses.step()
        self._encounters.step(t, courses)
        self._chests.step(t)
        astray = bindings.learn(self._chests, courses) | (self._doubt > _ASTRAY)
        for place in bindings.places[astray]:
            self._hypotheses.settle(place)  # what such a sensor said lately cannot be trusted
        # A strap that changes hands would look just like a swap.
        handed = self._encounters.could_hand_over[bindings.places] & (bindings.places != NOBODY)
        self._release(astray | handed | self._chests.silent)

    def _release(self, sensors: Flags) -> None:
        self._bindings.forget_sensors(sensors)
        self._doubt[sensors] = 0

    def _judge(self, t: float) -> list[Correction]:
        sensors = np.flatnonzero(self._bindings.places != NOBODY)
        if not len(sensors):
            return []
        places, doubt = self._bindings.places[sensors], self._doubt[sensors]
        self._allow_swaps(sensors, places)
        whereabouts = self._hypotheses.likeliest(places)
        offsets = self._bindings.offsets(sensors)
        evidence = self._turning.evidence(
            self._chests, self._courses, sensors, offsets, whereabouts, doubt < _DISAGREES
        )
        evidence = self._discount.discount(evidence, sensors, whereabouts)
        foreseen = self._hypotheses.weigh(places, evidence)
        doubt = self._doubt[sensors] = np.maximum(doubt - foreseen, 0)
        self._agreed_at[self._doubt == 0] = t
        whereabouts = self._hypotheses.likeliest(places)
        limits = np.where(np.isin(whereabouts, places), _SURELY_WRONG, _SURELY_WRONG_ALONE)
        is_clear = (
            (self._hypotheses.chances(places, places) < limits)
            & (self._hypotheses.chances(places, whereabouts) > _LIKELY_RIGHT)
            & (self._hypotheses.chances(whereabouts, whereabouts) < _SURELY_WRONG)
        )
        # One that has just been put down seems to follow whoever is not turning.
        resting = places[np.abs(self._chests.turn[sensors]) < _LEAST_STIR]
        is_clear &= ~np.isin(places, resting) & ~np.isin(whereabouts, resting)
        rows = np.flatnonzero(is_clear & (doubt < _AGREES))
        return [self._correct(t, int(places[row]), int(whereabouts[row])) for row in rows[:1]]

    def _allow_swaps(self, sensors: Indices, places: Indices) -> None:
        whereabouts = self._hypotheses.likeliest(places)
        is_worn = np.zeros(PLACES, bool)
        is_worn[places] = is_worn[whereabouts] = True
        chances = self._encounters.swap_chances * (is_worn[:, None] | is_worn)
        since = self._encounters.apart_at
        doubted = self._doubt[sensors] > _DISAGREES
        if np.count_nonzero(doubted) > 1:
            among = np.ix_(whereabouts[doubted], whereabouts[doubted])
            chances[among] += _FAR_SWAP_CHANCE
            chances, since = np.triu(chances, 1), since.copy()
            since[among] = self._agreed_at[sensors[doubted]].min() - _PAPER_SECONDS
        ones, others = np.nonzero(chances)
        if len(ones):
            self._hypotheses.allow_swaps(ones, others, chances[ones, others], since[ones, others])

    def _correct(self, t: float, one: int, other: int) -> Correction:
        numbers = {place: number for number, place in self._courses.places.items()}
        ids = self._id(numbers[one]), self._id(numbers[other])
        self._shown[numbers[other]], self._shown[numbers[one]] = ids
        self._bindings.swap(one, other)
        return Correction(t, *ids, since=self._hypotheses.swap(one, other))
