"""What people wear, carry and sit in, and how their builds differ."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from appliance.simulation.bodies import body_capsules, capsule
from appliance.simulation.things import ball, cone, disc, placed, slab
from native.arrays import Floats, Records
from native.raycast import CAPSULE_COLUMNS, RADIUS


class Wearer(NamedTuple):
    """Extras are laid out above the origin, facing along x."""

    height: float  # of the head's centre
    radius: float  # of the head
    stature: float
    hands: Floats  # the place between them


class Look(NamedTuple):
    kind: str  # a key of LOOKS
    seed: int  # chooses its sizes, and the build beneath


_HEAD_ROW, _SHOULDER_ROW, _ARM_ROWS = 0, 2, [4, 5, 9, 10]  # of a body's capsules


def _brimmed_hat(wearer: Wearer, rng: Generator) -> Floats:
    z, crown = wearer.height + rng.uniform(0.2, 0.7) * wearer.radius, rng.uniform(0.0, 0.12)
    brim = disc((0, 0, z), rng.triangular(0.11, 0.15, 0.29), rng.uniform(0, 0.05))
    return np.vstack(
        [brim, capsule((0, 0, z), (0, 0, z + crown), rng.uniform(0.7, 1.1) * wearer.radius)]
    )


def _cap(wearer: Wearer, rng: Generator) -> Floats:
    return slab(
        (rng.choice([-1, 1]) * 0.11, 0, wearer.height + 0.03), rng.uniform(0.1, 0.16), 0.15, 0.02
    )


def _helmet(wearer: Wearer, rng: Generator) -> Floats:
    z = wearer.height + 0.03
    return capsule(
        (-rng.uniform(0, 0.06), 0, z), (0.02, 0, z), wearer.radius + rng.uniform(0.02, 0.05)
    )


def _hood(wearer: Wearer, rng: Generator) -> Floats:
    nape = (-rng.uniform(0.04, 0.12), 0, wearer.height - 0.16)
    return capsule((-0.02, 0, wearer.height + 0.01), nape, wearer.radius + rng.uniform(0.015, 0.05))


def _hair(wearer: Wearer, rng: Generator) -> Floats:
    z = wearer.height
    styles = (
        ball((-0.01, 0, z + 0.03), wearer.radius + rng.uniform(0.02, 0.08)),
        ball((-rng.uniform(0, 0.09), 0, z + rng.uniform(0.05, 0.13)), 0.05),
        capsule((-0.09, 0, z + 0.04), (-rng.uniform(0.12, 0.28), 0, z - 0.15), 0.035),
        np.vstack(
            [capsule((-0.03, y, z), (-0.06, 1.4 * y, z - 0.25), 0.06) for y in (-0.06, 0.06)]
        ),
    )
    return styles[rng.integers(len(styles))]


def _rucksack(wearer: Wearer, rng: Generator) -> Floats:
    radius, top = rng.uniform(0.08, 0.14), wearer.height - rng.uniform(0.05, 0.35)
    x = -0.07 * wearer.stature - radius
    return np.vstack(
        [capsule((x, y, top), (x - 0.04, y, top - 0.3), radius) for y in (-0.05, 0.05)]
    )


def _costume(wearer: Wearer, rng: Generator) -> Floats:
    z, size = wearer.height, rng.uniform(0.13, 0.22)
    shoulder = z - 0.13 * wearer.stature
    styles = (
        ball((0, 0, z + 0.04), size),
        slab((0, 0, z + 0.05), 1.8 * size, 1.8 * size, 0.07),
        cone((0, 0, z + 0.04), 2 * size, 0.11),
        np.vstack([capsule((0, y, z), (0, 2 * y, z + 1.4 * size), 0.035) for y in (-0.05, 0.05)]),
        np.vstack(
            [capsule((-0.12, 0, shoulder), (-0.2, y, z), 0.07) for y in (-2 * size, 2 * size)]
        ),
        capsule((-0.03, 0, shoulder - size), (-0.05, 0, 0.45 * z), 1.3 * size),
    )
    return styles[rng.integers(len(styles))]


def _hands_on_head(wearer: Wearer, rng: Generator) -> Floats:
    arms, size = [], wearer.stature
    ahead, out, up = rng.uniform((-0.02, 0.13, -0.04), (0.1, 0.2, 0.03)) * size
    hands = rng.uniform((-0.07, 0.0, 0.7 * wearer.radius), (0.03, 0.06, wearer.radius + 0.04))
    for side in (-1, 1):
        elbow = (ahead, side * out, wearer.height + up)
        shoulder = (-0.02, side * 0.1 * size, wearer.height - 0.05 - 0.09 * size)
        hand = (hands[0], side * hands[1], wearer.height + hands[2])
        arms += [capsule(shoulder, elbow, 0.027 * size), capsule(elbow, hand, 0.023 * size)]
    return np.vstack(arms)


def _wheelchair(wearer: Wearer, rng: Generator) -> Floats:
    back, half = -rng.uniform(0.13, 0.22), rng.uniform(0.2, 0.3)
    top = wearer.height - rng.uniform(0.15, 0.3)
    parts = [slab((0.08, 0, 0.42), 0.5, 2 * half, 0.05)]
    parts += [capsule((back, -half, z), (back, half, z), 0.04) for z in np.arange(top, 0.45, -0.07)]
    for y in (-half, half):
        parts += [capsule((back, y, top), (back - 0.15, y, top), 0.02)]
        parts += [capsule((-0.25, y, 0.55), (0.25, y, 0.55), 0.035)]
    if rng.random() < 0.7:  # a headrest
        z, wide = wearer.height + rng.uniform(-0.05, 0.08), rng.uniform(0.05, 0.14)
        x = -wearer.radius - rng.uniform(0.03, 0.07)
        parts += [capsule((x, -wide, z), (x, wide, z), rng.uniform(0.04, 0.07))]
    return np.vstack(parts)


def _walking_frame(wearer: Wearer, rng: Generator) -> Floats:
    z, x = rng.uniform(0.5, 0.6) * wearer.height, rng.choice([-0.35, 0.45])
    rails = [((0, y, z), (x, y, z)) for y in (-0.25, 0.25)] + [((x, -0.25, z), (x, 0.25, z))]
    legs = [((at, y, 0), (at, y, z)) for at in (0, x) for y in (-0.25, 0.25)]
    return np.vstack([capsule(start, end, 0.02) for start, end in rails + legs])


def _carrying(wearer: Wearer, rng: Generator) -> Floats:
    place = (
        rng.uniform(0.28, 0.5),
        rng.uniform(-0.2, 0.2),
        rng.uniform(0.55, 0.95) * wearer.height,
    )
    if rng.random() < 0.55:
        place = tuple(wearer.hands + rng.normal((-0.08, 0, 0.04), (0.08, 0.02, 0.05)))
    loads = (
        ball(place, rng.uniform(0.08, 0.15)),
        slab(place, 0.3, 0.4, 0.08),
        cone((place[0], place[1], max(place[2] - 0.8, 0.1)), 0.9, 0.16, rng.uniform(0.03, 0.09)),
    )
    return loads[rng.choice([0, 0, 1, 2])]


LOOKS: dict[str, Callable[[Wearer, Generator], Floats]] = {
    "plain": lambda *_: np.zeros((0, CAPSULE_COLUMNS)),
    "brimmed hat": _brimmed_hat,
    "cap": _cap,
    "helmet": _helmet,
    "hood": _hood,
    "hair": _hair,
    "rucksack": _rucksack,
    "costume": _costume,
    "hands on head": _hands_on_head,
    "wheelchair": _wheelchair,
    "walking frame": _walking_frame,
    "carrying": _carrying,
}
SEATED = 0.5  # the crouch of someone in a wheelchair


def _stooping(body: Floats, facing: float, rng: Generator) -> Floats:
    """The head is bowed or sunk between the shoulders, and the back is round."""
    back = np.array([-np.cos(facing), -np.sin(facing), 0.0])
    shift = back * rng.uniform(0, 0.12) + np.array([0, 0, rng.uniform(0, 0.07)])
    body[_SHOULDER_ROW:] = placed(body[_SHOULDER_ROW:], shift)
    chest = (body[_SHOULDER_ROW, :3] + body[_SHOULDER_ROW, 3:6]) / 2
    size = body[_SHOULDER_ROW, RADIUS] * rng.uniform(1.1, 1.9)
    return np.vstack([body, capsule(chest, chest + back * size - (0, 0, 2 * size), size)])


def _rebuilt(body: Floats, rng: Generator) -> Floats:
    """Heads are round or long, necks short or long, and shoulders narrow, wide or sloping."""
    for row, stretch in ((_HEAD_ROW, rng.uniform(0, 1.5)), (_SHOULDER_ROW, rng.uniform(0.6, 1.25))):
        ends = body[row, :6].reshape(2, 3)
        ends += (stretch - 1) * (ends - ends.mean(axis=0)) + rng.normal(0, 0.008, (2, 3))
    body[_SHOULDER_ROW:] = placed(body[_SHOULDER_ROW:], rng.normal(0, (0.02, 0.02, 0.025)))
    if rng.random() < 0.35:  # a thick coat
        chest, hips = (body[rows, :6].reshape(-1, 3).mean(axis=0) for rows in ([2], [6, 11]))
        radius = rng.uniform(1.2, 2.0) * body[3, RADIUS]
        down = (hips - chest) / np.linalg.norm(hips - chest)
        body = np.vstack(
            [body, capsule(chest + down * (radius - 0.06), (chest + 3 * hips) / 4, radius)]
        )
    return body


def dressed(people: Records, looks: Sequence[Look]) -> Floats:
    """Their capsules. `looks` is indexed by id, from 1."""
    bodies = body_capsules(people).reshape(-1, len(people) or 1, CAPSULE_COLUMNS)
    parts = [np.zeros((0, CAPSULE_COLUMNS))]
    for number, person in enumerate(people):
        look, body = looks[person["id"] - 1], bodies[:, number]
        rng = np.random.default_rng(look.seed)
        body[:, RADIUS] *= rng.uniform(0.8, 1.3) * rng.uniform(0.9, 1.1, len(body))
        body[_HEAD_ROW, RADIUS] = radius = (
            rng.triangular(0.048, 0.058, 0.11) + 0.012 * person["stature"]
        )
        body[_HEAD_ROW, [0, 1, 3, 4]] += np.tile(rng.normal(0, 0.012, 2), 2)
        body = _rebuilt(body, rng)
        if rng.random() < 0.4:
            body = _stooping(body, person["facing"], rng)
        foot = np.append(person["position"], 0)
        hands = placed(placed(body[_ARM_ROWS[1::2]], -foot), (0, 0, 0), -person["facing"])[:, 3:6]
        wearer = Wearer(body[_HEAD_ROW, 2], radius, person["stature"], hands.mean(axis=0))
        extras = LOOKS[look.kind](wearer, rng)
        if look.kind == "hands on head":
            body = np.delete(body, _ARM_ROWS, axis=0)
        parts += [body, placed(extras, foot, person["facing"])]
    return np.vstack(parts)
