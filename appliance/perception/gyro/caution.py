"""Holding back where chests mislead more than the model of their turns expects."""

import numpy as np
from numpy.typing import NDArray

from appliance.model.headings import MOST_SENSORS
from appliance.site.camera import Floats

_MISLED, _MOST_LEAD = 6.0, 9.0  # log odds for another wearer's track over a sensor's own
_USUALLY_MISLED = 0.012  # the share of pairs at any time; about what simulated games give
_GAIN, _LEAST_CREDIT = 0.15, 0.4


class Caution:
    """Other wearers' tracks are decoys. Evidence is discounted until they seldom win."""

    def __init__(self) -> None:
        self._leads = np.zeros((MOST_SENSORS, MOST_SENSORS))
        self._credit = 1.0

    def discount(
        self, evidence: Floats, sensors: NDArray[np.intp], places: NDArray[np.intp]
    ) -> Floats:
        evidence = self._credit * evidence
        if (count := len(sensors)) > 1:
            fits, pairs = evidence[:, places], np.ix_(sensors, sensors)
            leads = self._leads[pairs] + fits - fits.diagonal()[:, None]
            self._leads[pairs] = leads.clip(0.0, _MOST_LEAD)
            misled = int(np.count_nonzero(leads > _MISLED)) / (count * (count - 1))
            credit = self._credit + _GAIN * (_USUALLY_MISLED - misled)
            self._credit = min(max(credit, _LEAST_CREDIT), 1.0)
        return evidence
