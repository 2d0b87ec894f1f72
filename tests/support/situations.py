"""Who walks in and what stands about, each seen straight down and aslant.

The seeds are not those that the head score was fitted on, and it never saw the STRANGE looks.
"""

from dataclasses import dataclass, field

import numpy as np

from appliance.simulation.bodies import body_capsules, capsule
from appliance.simulation.looks import LOOKS, SEATED, Look, dressed
from appliance.simulation.sensor import Room
from appliance.simulation.things import THINGS, ball, cone, disc, placed, slab
from appliance.site.schema import REFERENCE_SITE, PlayField, Sensor, Site
from tests.support.scenes import Scripted, Stage, through
from tests.support.scoring import MATCH_RADIUS

ASLANT = Site(
    field=PlayField(size=(7, 6)),
    sensors=[Sensor(name="aslant", position=(3.5, -0.8, 4.6), rotation=(45, 0, 0))],
)
RIGS = {"straight down": REFERENCE_SITE, "tilted": ASLANT}
SECONDS, GRACE = 9.0, 1.0
OUTSIDE, STOP = (-1.0, 2.3), (3.0, 2.3)

# Each is laid out round the top of a head at that height.
STRANGE = {
    "sombrero": lambda z: np.vstack([disc((0, 0, z - 0.04), 0.33), ball((0, 0, z), 0.09)]),
    "box on the head": lambda z: slab((0, 0, z), 0.36, 0.3, 0.04),
    "ghost's sheet": lambda z: cone((0, 0, 0.3), z - 0.3, 0.33, 0.12),
    "antlers": lambda z: np.vstack(
        [capsule((0, 0, z - 0.05), (x, y, z + 0.2), 0.03) for x in (-0.1, 0.1) for y in (-0.2, 0.2)]
    ),
}


@dataclass
class Situation:
    """The first person walks in, stands for a while and walks on. A second passes close by."""

    look: str = "plain"
    statures: tuple = (1.1, 1.9)  # the range of the first person's
    thing: str | None = None  # it stands beside where they stop, and is not in the background
    is_carried: bool = False
    is_pushed: bool = False
    poses: dict = field(default_factory=dict)  # how they rest

    def stage(self, site, seed):
        rng = np.random.default_rng(seed)
        statures = rng.uniform(*self.statures), rng.uniform(1.6 if self.is_pushed else 1.1, 1.9)
        kind = self.look if self.look in LOOKS else "plain"
        looks = [Look(kind, seed), Look("plain", seed + 1)]
        thing = placed(THINGS[self.thing or "post"](rng), (0, 0, 0))[: None if self.thing else 0]
        beside = 0.3 + max(0.1, np.max(thing[:, [1, 4]] + thing[:, 6:7], initial=0))

        def route(t):
            return through(t, (0, *OUTSIDE), (3, *STOP), (5.5, *STOP), (7, 4.2, 1.4), (9, 2.5, 1.2))

        def script(t, people):
            other = through(t, (2, 8.0, 1.7), (6, 2.2, 1.7), (7, 2.0, 2.6), (9, 2.2, 3.6))
            behind = 0.6 * np.array([np.cos(people["facing"][0]), np.sin(people["facing"][0])])
            people["facing"] *= t > 0.1
            people["position"] = route(t), route(t) - behind if self.is_pushed else other
            people["crouch"][0] = SEATED * (self.look == "wheelchair")
            people["arm_lift"][0] = self.look == "carrying" or (self.is_carried and t < 4)
            people["arm_lift"][1] = 0.7 * self.is_pushed
            for pose, depth in self.poses.items():
                (people[pose][0],) = through(t, (3, 0), (3.5, depth), (5, depth), (5.5, 0))

        def bodies(people):
            first, extras = people[0], []
            if self.look in STRANGE:
                top = body_capsules(people[:1])[0, 2] + 0.09
                extras = [placed(STRANGE[self.look](top), (*first["position"], 0), first["facing"])]
            return np.vstack([dressed(people, looks), *extras])

        def props(t):
            if self.is_carried:
                (lift,) = through(t, (3, 0.25), (4, 0))
                return placed(thing, (*(np.add(route(min(t, 3)), (0.3, 0.35))), lift))
            return placed(thing, (STOP[0], STOP[1] + beside, 0))

        options = {"bodies": bodies, "props": props}
        return Stage(Scripted(statures, script, seed), seed, site, SECONDS, rig_options=options)


SITUATIONS = {
    **{look: Situation(look) for look in [*LOOKS, *STRANGE]},
    "toddler": Situation(statures=(0.75, 0.9)),
    "pushed in a wheelchair": Situation("wheelchair", (1.25, 1.5), is_pushed=True),
    "sitting down": Situation(poses={"crouch": 1.0}),
    "lying down": Situation(poses={"lying": 1.0}),
    **{thing: Situation(thing=thing) for thing in THINGS},
    **{
        f"{thing}, carried in": Situation(statures=(1.4, 1.9), thing=thing, is_carried=True)
        for thing in ("tall cone", "stack of cones")
    },
}


def fault_in(stage):
    """None if each person has one track from a second after coming into view, and nothing else."""
    tracker, entered, owners, ids, misses = stage.tracker(), {}, {}, set(), []
    for frames, people in stage.rounds():
        for frame in frames:
            tracker.update(frame)
        tracks, t = tracker.tracks(frame.t), frame.t
        ids |= {track.id for track in tracks}
        for person in people:
            top = (*person["position"], person["stature"] * (1 - 0.48 * person["crouch"]))
            if max(camera.clearance(top) for camera in stage.rig.cameras) > 0:
                entered.setdefault(person["id"], t)
            if t - entered.get(person["id"], t) < GRACE:
                continue
            near = {one.id: np.hypot(*(person["position"] - one[1:3])) for one in tracks}
            own = min(near, key=near.get, default=None)
            misses.append(own is None or near[own] > MATCH_RADIUS)
            if misses[-1] and person["id"] not in owners:
                return f"person {person['id']} has no track at {t:.1f} s"
            if not misses[-1] and owners.setdefault(person["id"], own) != own:
                return f"person {person['id']} changes id at {t:.1f} s"
        if len(ids) > len(people):
            return f"a track too many at {t:.1f} s"
    if np.mean(misses) > 0.03:
        return f"no track within reach for {np.mean(misses):.0%} of the time"
    return None if len(owners) == len(people) else "someone never came into view"


def tracks_in_an_empty_room(seed, seconds):
    """One of each thing is put down after the background was taken, and a fifth of it flickers."""
    rng = np.random.default_rng(seed)
    places = [(x, y, 0) for x in (0.8, 2.4, 4.0, 5.8) for y in (1, 3, 5)]
    things = [
        placed(thing(rng), place, rng.uniform(0, 6))
        for thing, place in zip(THINGS.values(), rng.permutation(places), strict=True)
    ]
    options = {
        "props": lambda _: np.vstack(things),
        "room": Room(dark_floor=0.3, interference=0.2, noise=2),
    }
    stage = Stage(Scripted([], lambda *_: None), seed, rig_options=options)
    tracker, ids = stage.tracker(), set()
    for frame in stage.rig.frames_until(seconds):
        tracker.update(frame)
        ids |= {track.id for track in tracker.tracks(frame.t)}
    return len(ids)
