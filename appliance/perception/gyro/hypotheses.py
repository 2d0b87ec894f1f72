"""The likeliest ways in which ids may have been mixed up, weighed against each other."""

import numpy as np

from appliance.model.headings import MOST_SENSORS
from appliance.perception.gyro.movement import PLACES
from native.arrays import Floats, Indices

_MOST = 96
_NEGLIGIBLE = 1e-7
_HOME = np.arange(PLACES)
_HASH = np.random.default_rng(0).integers(1 << 56, size=PLACES)

_MISLED, _MOST_LEAD = 6.0, 9.0  # log odds for another wearer's track over a sensor's own
_USUALLY_MISLED = 0.012  # the share of pairs at any time; about what simulated games give
_GAIN, _LEAST_CREDIT = 0.15, 0.4


class IdentityHypotheses:
    """In each hypothesis, the owner of the id now shown at place p is really at `_where[p]`.

    Whole assignments, unlike pairs, stay right when a third player joins a mix-up.
    """

    def __init__(self) -> None:
        self._where = _HOME[None].copy()
        self._since = np.full((1, PLACES), np.inf)  # when each id left its owner
        self._odds = np.ones(1)

    def allow_swaps(self, ones: Indices, others: Indices, chances: Floats, since: Floats) -> None:
        """Add the hypotheses in which the tracks at one of these pairs of places changed bodies."""
        count = len(self._odds)
        odds = np.outer(np.append(1.0, chances), self._odds).ravel()
        chosen = np.flatnonzero(odds > _NEGLIGIBLE)
        chosen = chosen[np.argsort(-odds[chosen])[: 2 * _MOST]]
        pairs, parents = np.divmod(chosen, count)
        one, other = np.append(-1, ones)[pairs, None], np.append(-1, others)[pairs, None]
        where = self._where[parents]
        is_moved = (where == one) | (where == other)
        where = np.where(is_moved, one + other - where, where)
        _, firsts, groups = np.unique(where @ _HASH, return_index=True, return_inverse=True)
        odds = np.bincount(groups, odds[chosen])
        best = np.argsort(-odds)[:_MOST]
        kept = firsts[best]
        moved_at = np.where(is_moved[kept], np.append(0.0, since)[pairs[kept], None], np.inf)
        self._where, self._odds = where[kept], odds[best] / odds[best].sum()
        earliest = np.minimum(self._since[parents[kept]], moved_at)
        self._since = np.where(self._where == _HOME, np.inf, earliest)

    def weigh(self, places: Indices, evidence: Floats) -> Floats:
        """Take a row of evidence for each of these ids. Returns how well each row was foreseen."""
        fits = evidence[np.arange(len(places)), self._where[:, places]]
        foreseen: Floats = np.log(self._odds @ np.exp(fits))
        odds = self._odds * np.exp(fits.sum(axis=1))
        self._odds = odds / odds.sum()
        return foreseen

    def likeliest(self, places: Indices) -> Indices:
        """Where the owners of the ids at these places are, in the best hypothesis."""
        best: Indices = self._where[self._odds.argmax(), places]
        return best

    def chances(self, places: Indices, whereabouts: Indices) -> Floats:
        """The chances that the owners of the ids at `places` are at `whereabouts`."""
        chances: Floats = self._odds @ (self._where[:, places] == whereabouts)
        return chances

    def swap(self, one: int, other: int) -> float:
        """The ids at two places have been exchanged. Returns since when they were wrong."""
        pair = [one, other]
        since = float(self._since[self._odds.argmax(), pair].min())
        self._where[:, pair] = self._where[:, pair[::-1]]
        self._since[:, pair] = np.where(self._where[:, pair] == pair, np.inf, since)
        return since

    def settle(self, place: int) -> None:
        """Take the id at this place to be right, whatever came before."""
        self._where = np.where(self._where == place, self._where[:, [place]], self._where)
        self._where[:, place], self._since[:, place] = place, np.inf


class EvidenceDiscount:
    """Other wearers' tracks are decoys. Evidence is discounted until they seldom win."""

    def __init__(self) -> None:
        self._leads = np.zeros((MOST_SENSORS, MOST_SENSORS))
        self._credit = 1.0

    def discount(self, evidence: Floats, sensors: Indices, places: Indices) -> Floats:
        evidence = self._credit * evidence
        if (count := len(sensors)) > 1:
            fits, pairs = evidence[:, places], np.ix_(sensors, sensors)
            leads = self._leads[pairs] + fits - fits.diagonal()[:, None]
            self._leads[pairs] = leads.clip(0.0, _MOST_LEAD)
            misled = int(np.count_nonzero(leads > _MISLED)) / (count * (count - 1))
            credit = self._credit + _GAIN * (_USUALLY_MISLED - misled)
            self._credit = min(max(credit, _LEAST_CREDIT), 1.0)
        return evidence
