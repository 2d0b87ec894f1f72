"""A simulated installer, who does what the floor says, and the rigs that they have hung."""

import math
import re

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from appliance.model.scene import Guide
from appliance.simulation.people import varied_people, walk
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE

AWAY = np.array([-4.0, -4.0])


def changed(model, **changes):
    return model.model_copy(update=changes)


def hung(rng, site=REFERENCE_SITE):
    """The site as it really hangs: no bracket is quite level or square."""
    sensors = [
        changed(
            one,
            position=tuple((one.position + rng.uniform(-0.05, 0.05, 3)).tolist()),
            rotation=tuple((one.rotation + rng.uniform(-1.5, 1.5, 3)).tolist()),
        )
        for one in site.sensors
    ]
    return changed(site, sensors=tuple(sensors))


def put_up(rng, plan):
    """Each sensor 0.3 m from its planned place, and turned by 8 degrees about any axis."""
    sensors = []
    for one in plan.sensors:
        way, axis = rng.normal(0, (1, 1, 0.3)), rng.normal(size=3)
        slip = Rotation.from_rotvec(8 * axis / np.linalg.norm(axis), degrees=True)
        turn = slip * Rotation.from_euler("xyz", one.rotation, degrees=True)
        position = tuple((one.position + 0.3 * way / np.linalg.norm(way)).tolist())
        rotation = tuple(turn.as_euler("xyz", degrees=True).tolist())
        sensors.append(changed(one, position=position, rotation=rotation))
    return changed(plan, sensors=tuple(sensors))


def taped(rng, truth):
    """Each place 0.5 m off and each yaw 15 degrees; one in four hangs the other way round."""
    sensors = []
    for one in truth.sensors:
        way = rng.uniform(0, math.tau)
        error = (0.5 * math.cos(way), 0.5 * math.sin(way), rng.uniform(-0.2, 0.2))
        yaw = one.rotation[2] + rng.choice([-15, 15]) + 180 * (rng.random() < 0.25)
        position = tuple(np.round(np.add(one.position, error), 2).tolist())
        sensors.append(changed(one, position=position, rotation=(0.0, 0.0, round(float(yaw)))))
    return changed(truth, sensors=tuple(sensors))


def thrown(rng, corners, is_mirrored):
    """A picture's corners on the floor: turned by any quarter and a little more, with keystone."""
    corners = np.array(corners, float)
    middle, turn = corners.mean(axis=0), math.radians(rng.uniform(-3, 3))
    spin = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
    corners = (corners - middle) @ spin + middle + rng.uniform(-0.25, 0.25, (4, 2))
    return np.roll(corners[::-1] if is_mirrored else corners, rng.integers(4), axis=0)


def on_floor(corners, across, up):
    picture = np.float32([[-1, 1], [1, 1], [1, -1], [-1, -1]])
    homography = cv2.getPerspectiveTransform(picture, np.float32(corners))
    return cv2.perspectiveTransform(np.array([[[across, up]]], float), homography)[0, 0]


class Installer:
    """Takes a moment to read, sways while walking, and stands about 2 cm off a mark."""

    def __init__(self, truth, pictures, seed, pace=1.2):
        self._truth, self._pictures, self._pace = truth, pictures, pace
        self._rng = rng = np.random.default_rng(seed)
        self._body = varied_people(1, rng)
        self._body["stature"] = rng.uniform(1.55, 1.9)
        self._place, self._velocity = np.array(truth.field.size) / 2, np.zeros(2)
        self._t, self._read_at = None, 0.0
        self._guide, self._goal, self._route = Guide(), self._place.copy(), []

    def read(self, guide):
        if (guide.headline, guide.mark) != (self._guide.headline, self._guide.mark):
            self._read_at, self._goal, self._route = (self._t or 0) + 0.6, None, []
        self._guide = guide

    def at(self, t):
        self._t = t if self._t is None else self._t
        while self._t < t:
            self._step(dt := min(t - self._t, 0.02))
            self._t = t if dt < 0.02 else self._t + dt
        body, speed = self._body, np.hypot(*self._velocity)
        sway = 0.02 * min(speed, 1) * np.sin(body["gait"][0]) * 1j * np.exp(1j * body["facing"][0])
        body["position"] = self._place + np.array([sway.real, sway.imag])
        return body.copy()

    def _step(self, dt):
        is_walking = "Walk" in self._guide.headline
        has_arrived = self._goal is not None and math.dist(self._goal, self._place) < 0.5
        if self._t >= self._read_at and (self._goal is None or (is_walking and has_arrived)):
            self._goal = self._next_goal()
        way = np.zeros(2) if self._goal is None else self._goal - self._place
        wanted = way * min(2.0, self._pace / (np.hypot(*way) + 1e-9))
        push = 8 * (wanted - self._velocity)
        self._velocity += dt * push * min(1, 1.7 * self._pace / (np.hypot(*push) + 1e-9))
        self._place = self._place + dt * self._velocity
        self._body["velocity"] = self._velocity
        walk(self._body, dt)

    def _next_goal(self):
        guide, rng, size = self._guide, self._rng, np.array(self._truth.field.size)
        words = f"{guide.headline} {guide.advice}"
        cameras = [
            Camera.of(one) for one in self._truth.sensors if one.name in re.split("[ ,]", words)
        ]
        named = [
            one.position[:2] - one.axes[:2, 2] * (one.position[2] - 1.7) / one.axes[2, 2]
            for one in cameras
        ]
        if mark := guide.mark:
            place = on_floor(self._pictures[mark.projector], mark.across, mark.up)
            return place + rng.normal(0, 0.015, 2)
        if "Stand" in words:
            return named[0] + rng.normal(0, 0.2, 2)
        if "Walk" not in words:
            return AWAY if "Leave" in words else self._place.copy()
        if len(named) == 2 and not self._route:
            middle, across = np.mean(named, axis=0), (named[1] - named[0]) / math.dist(*named)
            along = across[::-1] * (1, -1) * rng.choice([-1, 1])
            steps = [(-1, 1), (1, 1), (1, -1), (-1, -1)]
            self._route = [middle + 1.2 * one * across + other * along for one, other in steps]
        return self._route.pop().clip(0, size) if self._route else rng.uniform(0.1, size - 0.1)
