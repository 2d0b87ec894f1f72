"""A simulated game through perception, with the truth beside it: tags and circles are judged."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from appliance.display.floor.motion import Motion
from appliance.game.player import first_touch
from appliance.model.scene import Circle, Places, Scene
from appliance.system.clock import TICK_SECONDS
from tests.support.scoring import MATCH_RADIUS

TRUTH_SECONDS = TICK_SECONDS / 6  # a 120 Hz screen
DEEP, SOON = 0.1, 0.15


@dataclass
class Tick:
    t: float
    tagger: int | None  # as an index of the people
    tracks: list  # for each person their track, or None


class Observed:
    def __init__(self, stage):
        tracker, self.ticks, truth = stage.tracker(), [], []
        self._places = defaultdict(list)  # what the engine sends as frames arrive, by step
        self.reach = 2 * stage.site.game.radius
        for step in range(round(stage.seconds / TRUTH_SECONDS)):
            t = step * TRUTH_SECONDS
            for frame in stage.rig.frames_until(t):
                tracker.update(frame)
                self._places[step].append(
                    Places(frame.t, [one[:5] for one in tracker.tracks(frame.t)])
                )
            truth.append(stage.crowd.at(t))
            if step % 6 == 0:
                roles = [
                    circle.id
                    for circle in stage.crowd.game.scene.circles
                    if circle.role == "tagger"
                ]
                owned = [_nearest(tracker.tracks(t), place) for place in truth[-1]["position"]]
                self.ticks.append(Tick(t, roles[0] - 1 if roles else None, owned))
        self.positions, self.velocities = np.stack(truth)["position"], np.stack(truth)["velocity"]

    def contacts(self):
        """Whether each deep overlap registered soon, and the true gap at each first touch.

        Every contact of the true tagger counts, whatever protection the runner has.
        """
        registered, gaps = [], []
        for runner in range(self.positions.shape[1]):
            touched, depths = self._touches(runner)
            is_deep = depths > DEEP
            for step in np.flatnonzero(is_deep[1:] & ~is_deep[:-1]) + 1:
                if (last := int((step * TRUTH_SECONDS + SOON) / TICK_SECONDS)) < len(self.ticks):
                    tagger = self.ticks[step // 6].tagger
                    ticks = range(step // 6, last + 1)
                    registered.append(any(self._touch(n, tagger, runner) for n in ticks))
            for tick in np.flatnonzero(touched[1:] & ~touched[:-1]) + 1:
                path = self.positions[6 * tick - 6 : 6 * tick + 1]
                offsets = path[:, self.ticks[tick].tagger] - path[:, runner]
                gaps.append(np.hypot(*offsets.T).min() - self.reach)
        return registered, gaps

    def circle_errors(self, delay):
        """From each fast runner to their circle, as lit `delay` late: predicted, and not."""
        motion, predicted, plain = Motion(delay), [], []
        late = round(delay / TRUTH_SECONDS)
        for step in range(len(self.positions) - late):
            tick = self.ticks[step // 6]
            for places in self._places[step]:
                motion.move(places)
            if step % 6 == 0:
                shown = {track.id: _circle(track) for track in tick.tracks if track}
                motion.show(Scene(tick.t, tuple(shown.values())))
            sprites = np.array([(one.x, one.y) for one in motion.sprites(step * TRUTH_SECONDS)])
            speeds = np.hypot(*self.velocities[step + late].T)
            for track, place, speed in zip(
                tick.tracks, self.positions[step + late], speeds, strict=True
            ):
                if track and speed > 2:
                    ahead = np.add(track[1:3], np.multiply(track[3:5], delay))
                    own = sprites[np.hypot(*(sprites - ahead).T).argmin()]
                    predicted.append(np.hypot(*(own - place)))
                    plain.append(np.hypot(*(track[1:3] - place)))
        return predicted, plain

    def _touches(self, runner):
        touched, depths = [], np.full(len(self.positions), -np.inf)
        for number, tick in enumerate(self.ticks):
            is_chased = tick.tagger not in (None, runner)
            touched.append(is_chased and self._touch(number, tick.tagger, runner))
            if is_chased:
                steps = slice(6 * number, 6 * number + 6)
                offsets = self.positions[steps, tick.tagger] - self.positions[steps, runner]
                depths[steps] = self.reach - np.hypot(*offsets.T)
        return np.array(touched), depths

    def _touch(self, number, one, other):
        before, now = self.ticks[number - 1].tracks, self.ticks[number].tracks
        if not (now[one] and now[other]):
            return False
        steps = [
            (before[n] if before[n] and before[n].id == now[n].id else None, now[n])
            for n in (one, other)
        ]
        return first_touch(*steps, self.reach) is not None


def _nearest(tracks, place):
    distances = [np.hypot(*(place - track[1:3])) for track in tracks]
    return tracks[np.argmin(distances)] if tracks and min(distances) < MATCH_RADIUS else None


def _circle(track):
    return Circle(*track[:5], 0.45, "runner", 0.0, track.measured)
