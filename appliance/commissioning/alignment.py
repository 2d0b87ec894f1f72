"""The places and yaws at which all sensors' sightings lie on one smooth path.

Places are complex numbers here, so that a turn is a product. The path is solved for together with
the sensors, and its smoothness carries it across seams where no two sensors see the same head.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from native.arrays import Complexes, Floats, Indices, Records

_KNOT_SECONDS, _LONGEST_GAP = 0.1, 3.0
_ACCELERATION, _JERK = 4.0, 6.0  # m/s² and m/s³, of someone walking about
# Legs err alike from frame to frame, so they count for little until no head is in view.
_HEAD_SIGMA, _LEGS_SIGMA = 0.012, 0.15
_TAPE_SIGMA, _YAW_SIGMA, _FIXED_SIGMA, _OFFSET_SIGMA = 0.5, np.radians(15), 1e-6, 0.3
_DOUBTFUL_SIGMAS = 3.0
_ROUNDS, _FOLDS = 8, 20
_PATCH, _PATCH_SIGHTINGS = 0.3, 12  # more from one patch of floor only repeat its error
_MIRRORED_SHARE = 0.5  # of the cost. In simulated walks a rightly mirrored fit has about a tenth
_SHAPE_SHARE = 0.65  # the model's sigmas are cautious


class Layout(NamedTuple):
    """What takes each sensor's sightings, measured from its foot, into the room."""

    feet: Complexes
    turns: Complexes

    def place(self, sensors: Indices | int, local: Complexes) -> Complexes:
        return np.asarray(self.feet[sensors] + self.turns[sensors] * local)

    def local(self, sensor: int, places: Complexes) -> Complexes:
        return np.asarray((places - self.feet[sensor]) / self.turns[sensor])


class Alignment(NamedTuple):
    layout: Layout
    variants: list[Layout]  # each without a part of the walk
    misfits: Floats  # metres from each head to the path
    doubt: Floats  # covariance of all x, then y, then yaw, from the walk's shape alone


class _Solution(NamedTuple):
    steps: Floats  # whose effects best put the places on a path
    information: Floats  # about the steps
    misfits: Floats
    path: Complexes


def align(sightings: Records, mounts: Floats, movable: Collection[int]) -> Alignment:
    """`mounts` has the positions that the sightings were made with. Turns are from those poses."""
    walk = _Walk(sightings, mounts, movable)
    layout, (_, _, misfits, _) = walk.best_fit()
    if len(movable) == len(mounts):
        layout = _laid_over(layout, walk.guess)
    trust = 1 / (1 + walk.strain(misfits))
    folds = np.arange(len(sightings)) * _FOLDS // len(sightings)
    variants = [walk.fit(layout, trust * (folds != fold), 1)[0] for fold in range(_FOLDS)]
    return Alignment(layout, variants, misfits[sightings["is_head"]], walk.doubt(layout, trust))


def mirrored_sensor(sightings: Records, mounts: Floats, movable: Collection[int]) -> int | None:
    """The sensor whose sightings make a far smoother path once they are mirrored, if there is one.

    Mirroring all the others does as well, but takes them farther from how they were said to hang.
    """
    plain = _Walk(sightings, mounts, movable)
    to_beat, costs = _MIRRORED_SHARE * plain.cost(plain.best_fit()[1]), {}
    for sensor in movable:
        walk = _Walk(sightings, mounts, movable, mirrored=sensor)
        layout, solution = walk.best_fit()
        if walk.cost(solution) < to_beat:
            moves = np.abs(np.angle(layout.turns)) + np.abs(layout.feet - walk.guess.feet)
            costs[sensor] = walk.cost(solution), moves.sum()
    least = min((cost for cost, _ in costs.values()), default=0.0)
    alike = [sensor for sensor, (cost, _) in costs.items() if _MIRRORED_SHARE * cost <= least]
    return min(alike, key=lambda sensor: costs[sensor][1], default=None)


def _laid_over(layout: Layout, guess: Layout) -> Layout:
    """A walk says nothing of where the whole rig lies, and the fit leaves it near its start."""
    arms, guessed = layout.feet - layout.feet.mean(), guess.feet - guess.feet.mean()
    turn = np.exp(1j * np.angle(np.vdot(arms, guessed)))
    by_feet, by_yaws = np.vdot(arms, arms).real / _TAPE_SIGMA**2, len(arms) / _YAW_SIGMA**2
    turn *= np.exp(-1j * _askew(turn * layout.turns).mean() * by_yaws / (by_feet + by_yaws))
    return Layout(guess.feet.mean() + turn * arms, turn * layout.turns)


def _askew(turns: Complexes) -> Floats:
    """Radians from the nearest quarter turn, since a sensor may hang any way round."""
    return np.asarray(np.angle(turns**4) / 4)


def seam_error(alignment: Alignment, sensors: tuple[int, int], ends: Complexes) -> float:
    """How far two sensors may disagree at the worse end of their seam.

    The jackknife misses what every pass has in common, such as one hinge between two halves.
    """

    def variants_of(sensor: int) -> Complexes:
        local = alignment.layout.local(sensor, ends)
        return np.array([layout.place(sensor, local) for layout in alignment.variants])

    one, other = map(variants_of, sensors)
    effects = np.zeros((len(ends), 3, len(alignment.layout.feet)), complex)
    for sign, sensor in zip((1, -1), sensors, strict=True):
        effects[:, :2, sensor] = sign, sign * 1j
        effects[:, 2, sensor] = sign * 1j * (ends - alignment.layout.feet[sensor])
    moves = effects.reshape(len(ends), -1)
    by_shape = _SHAPE_SHARE**2 * np.sum(moves @ alignment.doubt * moves.conj(), axis=1).real
    return float(np.sqrt(np.max([(_FOLDS - 1) * np.var(one - other, axis=0), by_shape])))


class _Walk:
    def __init__(
        self, sightings: Records, mounts: Floats, movable: Collection[int], mirrored: int = -1
    ) -> None:
        self._sensors, self._is_head = sightings["sensor"], sightings["is_head"]
        self._sigmas = np.where(self._is_head, _HEAD_SIGMA, _LEGS_SIGMA)
        rays = sightings["place"] - mounts[self._sensors]
        rays[self._sensors == mirrored, 0] *= -1
        self._local = rays[:, 0] + 1j * rays[:, 1]
        self._slant = self._local / np.maximum(-rays[:, 2], 0.5)
        self.guess = Layout(mounts[:, 0] + 1j * mounts[:, 1], np.ones(len(mounts), complex))
        self._is_movable = np.isin(np.arange(len(mounts)), list(movable))
        self._of_sensor = self._sensors[:, None] == np.arange(len(mounts))
        self._on_path, self._stiffness = _path_model(sightings["t"])

    def strain(self, misfits: Floats) -> Floats:
        return np.asarray((misfits / (_DOUBTFUL_SIGMAS * self._sigmas)) ** 2)

    def cost(self, solution: _Solution) -> float:
        return float(np.log1p(self.strain(solution.misfits)).sum())

    def best_fit(self) -> tuple[Layout, _Solution]:
        starts = (self.guess, self.turned_any_way())
        fits = [self.fit(start, np.ones(len(self._local)), _ROUNDS) for start in starts]
        return min(fits, key=lambda fit: self.cost(fit[1]))

    def turned_any_way(self) -> Layout:
        """With feet held still the problem is linear, so no yaw is too far off to be found."""
        turning = self._of_sensor * self._local[:, None]
        sigmas = np.tile(np.where(self._is_movable, 10.0, _FIXED_SIGMA), 2)
        places = self.guess.place(self._sensors, self._local)
        effects = np.hstack([turning, 1j * turning])
        steps = self._solve(places, effects, np.ones(len(places)), sigmas, 0 * sigmas).steps
        real, imaginary = steps.reshape(2, -1)
        return self.guess._replace(turns=np.exp(1j * np.arctan2(imaginary, 1 + real)))

    def fit(self, layout: Layout, trust: Floats, rounds: int) -> tuple[Layout, _Solution]:
        """Gauss-Newton, trusting less each round what lies off the path."""
        free = np.repeat([_TAPE_SIGMA, _TAPE_SIGMA, _YAW_SIGMA], len(layout.feet))
        sigmas = np.where(np.tile(self._is_movable, 3), free, _FIXED_SIGMA)
        heading = self._heading(layout, trust)
        for _ in range(rounds):
            turns = layout.turns[self._sensors]
            yawing = self._of_sensor * (1j * turns * self._local)[:, None]
            legs = self._leg_offsets(turns * self._slant, heading)
            effects = np.hstack([self._of_sensor, self._of_sensor * 1j, yawing, legs])
            offsets = effects.shape[1] - len(free)
            shift, yaw = layout.feet - self.guess.feet, _askew(layout.turns)
            strayed = np.concatenate([shift.real, shift.imag, yaw, np.zeros(offsets)])
            places = layout.place(self._sensors, self._local)
            all_sigmas = np.append(sigmas, [_OFFSET_SIGMA] * offsets)
            solution = self._solve(places, effects, trust, all_sigmas, strayed)
            east, north, turn = solution.steps[: len(free)].reshape(3, -1)
            layout = Layout(layout.feet + east + 1j * north, layout.turns * np.exp(1j * turn))
            trust, heading = 1 / (1 + self.strain(solution.misfits)), self._heading(layout, trust)
        return layout, solution

    def doubt(self, layout: Layout, trust: Floats) -> Floats:
        patches = np.column_stack([np.round(self._local / _PATCH), self._sensors, self._is_head])
        keys = np.hstack([patches.real, patches.imag])
        _, patch, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        capped = trust * np.minimum(_PATCH_SIGHTINGS / counts[patch.ravel()], 1)
        information, poses = self.fit(layout, capped, 1)[1].information, 3 * len(layout.feet)
        return np.asarray(np.linalg.inv(information)[:poses, :poses])

    def _leg_offsets(self, slant: Complexes, heading: Complexes) -> Complexes:
        """The ways in which legs may lie off the head: they trail it, and are partly hidden."""
        outward = slant / (np.abs(slant) + 0.05)
        ways = [outward, heading, heading**2 * outward.conj(), heading.conj() * outward**2]
        offsets = np.column_stack([*ways, *(way * np.abs(slant) for way in ways)])
        return np.asarray(offsets * ~self._is_head[:, None])

    def _heading(self, layout: Layout, trust: Floats) -> Complexes:
        """Shorter than 1 for someone who hardly moves."""
        places = layout.place(self._sensors, self._local)
        no_effects, nothing = np.zeros((len(places), 0), complex), np.zeros(0)
        path = self._solve(places, no_effects, trust, nothing, nothing).path
        velocity = self._on_path @ np.gradient(path, _KNOT_SECONDS)
        return np.asarray(velocity / np.maximum(np.abs(velocity), 0.5))

    def _solve(
        self, places: Complexes, effects: Complexes, trust: Floats, sigmas: Floats, strayed: Floats
    ) -> _Solution:
        weights = (trust / self._sigmas**2)[:, None]
        columns = np.column_stack([effects, places])
        normal = self._on_path.T @ self._on_path.multiply(weights) + self._stiffness
        paths = splu(normal.tocsc().astype(complex)).solve(self._on_path.T @ (weights * columns))
        off_path = columns - self._on_path @ paths
        products = (effects.conj().T @ (weights * off_path)).real
        information = products[:, :-1] + np.diag(sigmas**-2)
        steps = np.linalg.solve(information, -products[:, -1] - strayed / sigmas**2)
        mix = np.append(steps, 1)
        return _Solution(steps, information, np.abs(off_path @ mix), paths @ mix)


def _path_model(times: Floats) -> tuple[sparse.csr_array, sparse.csr_array]:
    """How each sighting follows from the path's knots, and what bending the path costs."""
    knots = np.cumsum(np.minimum(np.diff(times, prepend=times[0]), _LONGEST_GAP)) / _KNOT_SECONDS
    before, share, count = knots.astype(int), knots % 1, int(knots[-1]) + 4
    rows = np.tile(np.arange(len(times)), 2)
    on_path = sparse.csr_array(
        (np.append(1 - share, share), (rows, np.append(before, before + 1))), (len(times), count)
    )
    stiffness = 1e-9 * sparse.eye_array(count)
    for stencil, usual in (([1.0, -2.0, 1.0], _ACCELERATION), ([1.0, -3.0, 3.0, -1.0], _JERK)):
        order = len(stencil) - 1
        change = sparse.diags_array(stencil, offsets=range(order + 1), shape=(count - order, count))
        stiffness += change.T @ change / (usual * _KNOT_SECONDS**order) ** 2
    return on_path, stiffness
