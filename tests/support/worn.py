"""Games at track level, with worn gyroscopes and forced identity swaps, and how to score them."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.signal import lfilter

from appliance.model.tracks import Track
from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.site.schema import REFERENCE_SITE
from appliance.system.clock import TICK_SECONDS
from tests.support.gyroscopes import USUAL_WEAR, SimulatedGyroscopes
from tests.support.scenes import SelfRefereed

WARM_UP, SWAP_EVERY, PATIENCE = 60.0, 20.0, 15.0  # seconds
PASSING = 0.6  # metres


class Filmed:
    """A crowd's ticks, kept so that they can be played again with other sensors."""

    def __init__(self, people):
        self.people = people
        self.times = np.arange(len(people)) * TICK_SECONDS

    @classmethod
    def of(cls, crowd, seconds):
        return cls(np.stack([crowd.at(t) for t in np.arange(0, seconds, TICK_SECONDS)]))

    def at(self, t):
        return self.people[round(t / TICK_SECONDS)]


def filmed_tag(players, seed, seconds):
    return Filmed.of(SelfRefereed(REFERENCE_SITE, players, seed), seconds)


class Game:
    """Track n + 1 follows body `bodies[tick, n]`, which changes at each of the `swaps`."""

    def __init__(
        self, film, seed, wear=USUAL_WEAR, sensors=None, swaps_from=WARM_UP, swap_every=SWAP_EVERY
    ):
        rng = np.random.default_rng(seed)
        ticks, count = film.people.shape
        self.film, self.swaps = film, {}
        self.bodies = np.tile(np.arange(count), (ticks, 1))
        self._force_swaps(rng, swaps_from, swap_every)
        followed = np.take_along_axis(film.people, self.bodies, axis=1)
        # Fitted to the tracker on simulated Kinects: velocities are late, and wild at times.
        self.positions = followed["position"] + rng.normal(0, 0.03, (ticks, count, 2))
        late = lfilter([0.5], [1, -0.5], followed["velocity"], axis=0)
        self.velocities = late + 0.18 * rng.standard_t(3, (ticks, count, 2))
        gyroscopes = SimulatedGyroscopes(film, seed, sensors or count, wear)
        self.samples = [gyroscopes.samples(t) for t in film.times.tolist()]

    def _force_swaps(self, rng, due, every):
        for tick, t in enumerate(self.film.times[: -round(PATIENCE / TICK_SECONDS)]):
            if t < due:
                continue
            one, other = rng.choice(self.bodies.shape[1], 2, replace=False)
            positions = self.film.people["position"][tick, self.bodies[tick]]
            if math.dist(positions[one], positions[other]) < PASSING:
                self.bodies[tick:, [one, other]] = self.bodies[tick, [other, one]]
                self.swaps[tick], due = (one, other), t + every

    def ticks(self):
        """The time, the tracks and the samples."""
        motions = np.concatenate((self.positions, self.velocities), axis=2)
        for t, motion, samples in zip(self.film.times.tolist(), motions, self.samples, strict=True):
            rows = enumerate(motion.tolist(), 1)
            yield t, [Track(number, *row, 1.5, True) for number, row in rows], samples


def corrected(game):
    """The product's corrections, as the tick and the two tracks whose ids were exchanged."""
    corrector, exchanges = IdentityCorrector(), []
    for tick, (t, tracks, samples) in enumerate(game.ticks()):
        tracks, corrections = corrector.update(t, tracks, samples)
        for correction in corrections:
            ids = [track.id for track in tracks]
            exchanges.append((tick, ids.index(correction.player), ids.index(correction.other)))
    return exchanges


@dataclass
class Score:
    delays: list = field(default_factory=list)  # for each forced swap; infinite if not undone
    wrong: int = 0
    hours: float = 0.0

    @property
    def undone(self):
        return np.mean(np.array(self.delays) <= PATIENCE)

    @property
    def wrong_an_hour(self):
        return self.wrong / self.hours

    @property
    def median(self):
        return np.median(self.delays)

    def add(self, game, exchanges, afresh=False):
        """An exchange is wrong unless it gives an id back to a body that had lost it.

        `afresh` is for a rule that has every id put right for it just before each forced swap.
        """
        ids = list(range(game.bodies.shape[1]))  # by track
        lost, waiting = set(), {}
        swaps = [(tick, False, *pair) for tick, pair in game.swaps.items()]
        for tick, is_exchange, one, other in sorted(swaps + [(n, True, *p) for n, *p in exchanges]):
            bodies = game.bodies[tick]
            if afresh and not is_exchange:
                self.delays += [math.inf] * len(waiting)
                ids, lost, waiting = list(game.bodies[tick - 1]), set(), {}
            crossed = {(ids[one], bodies[other]), (ids[other], bodies[one])}
            if not is_exchange:
                waiting[tick] = crossed
                lost |= crossed
                continue
            ids[one], ids[other] = ids[other], ids[one]
            if not crossed & lost:
                self.wrong += 1
                lost |= {(ids[one], bodies[other]), (ids[other], bodies[one])}
            lost -= crossed
            held = set(zip(ids, bodies, strict=True))
            for start in [start for start, owners in waiting.items() if owners <= held]:
                self.delays.append((tick - start) * TICK_SECONDS)
                del waiting[start]
        self.delays += [math.inf] * len(waiting)
        self.hours += (game.film.times[-1] - WARM_UP) / 3600
        return self
