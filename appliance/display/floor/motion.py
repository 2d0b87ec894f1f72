"""Where to draw each circle now: ahead of its last position, without jumps, and faded."""

import math
import operator
from dataclasses import dataclass

from appliance.display.floor.easing import Debounce, approach, smooth
from appliance.model.scene import Circle, Places, Scene, Team

STALE_SECONDS = 0.5  # without a scene, after which the circles fade away
TREND_LEAD = 0.1  # the seconds ahead for which the gains are fitted
TREND_GAINS = (-0.147, 0.113, -0.018)  # from appliance.training.fit_motion

_TREND_SECONDS = (0.03, 0.1, 0.4)
_LONGEST_LEAD = 0.15  # seconds past the pipeline's delay, for a scene that is overdue
_SETTLE_SECONDS = 0.006  # over which a new position's correction is blended in
_SLOW_SETTLE_SECONDS = 0.1  # for a walker, whose corrections are mostly noise
_SHAKEN_SETTLE_SECONDS = 0.6
_FADE_SECONDS = 0.1
_DRIFT_SECONDS = 0.25  # for size and ornament, where nobody waits for the change
_GRACE_SECONDS = 0.12  # a circle that misses two scenes does not blink
_GONE_SECONDS = 2.0  # by when its fade is long over
_STILL_SPEED = 0.4  # m/s; slower than this is mostly noise, which prediction would magnify
_STILL_REACH, _STILL_SECONDS = 0.08, 0.6  # whoever stays within it for so long stands
_STIRRING_SECONDS = 0.06
_STEADYING_SECONDS, _MOST_LAG = 0.11, 0.35  # the second as a share of the radius
_PLAY = 0.04  # metres
_LEAP = 1.0  # metres from one scene to the next
_SHAKE = 0.1  # metres; corrections that go back and forth by more are tracking's, not a player's
_SHAKE_SECONDS, _CORRECTION_SECONDS = 0.22, 0.14  # for which each is remembered
_UNSEEN_SECONDS, _COASTING_OPACITY = 0.25, 0.6  # a missed frame or two does not show


@dataclass
class Sprite:
    id: int
    x: float
    y: float
    radius: float
    look: int = 0
    waits_with: int | None = None
    helps: int | None = None
    team: Team | None = None
    scale: float = 1.0  # of its badge and bands
    opacity: float = 0.0
    tagger: float = 0.0  # how much it has of this look, 0 to 1
    frozen: float = 0.0
    protection: float = 0.0
    waiting: float = 0.0
    following: float = 0.0  # another tagger closely
    shield: float = 0.0
    glow: float = 0.0
    streak: float = 0.0
    stillness: float = 0.0  # it rises to 1 while the circle does not move at all
    lag: complex = 0  # from its place to a steadier one, for what would flash if it shook
    badge: complex = 0  # the side that its picture is on, once it has been drawn

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)


class Trend:
    """How a velocity has changed lately. That tells a turn or a sprint from the tracker's noise."""

    def __init__(self, t: float, velocity: complex) -> None:
        self._t, self.velocity = t, velocity
        self.means = [velocity] * len(_TREND_SECONDS)

    @property
    def changes(self) -> list[complex]:
        return [self.velocity - mean for mean in self.means]

    def follow(self, t: float, velocity: complex) -> None:
        elapsed, self._t, self.velocity = t - self._t, t, velocity
        self.means = [
            mean + approach(elapsed, seconds) * (velocity - mean)
            for mean, seconds in zip(self.means, _TREND_SECONDS, strict=True)
        ]


def _at_most(offset: complex, length: float) -> complex:
    return offset * length / abs(offset) if abs(offset) > length else offset


def _identity(circle: Circle) -> tuple[int, int, int | None, int | None, Team | None]:
    """When any of it changes, the circle fades out and another fades in."""
    return circle.id, circle.look, circle.waits_with, circle.helps, circle.team


class _Follower:
    def __init__(self, circle: Circle, scene: Scene, delay: float) -> None:
        self.circle, self.shown_at, self._delay = circle, scene.t, delay
        self.identity = _identity(circle)
        self.place, self._velocity = complex(circle.x, circle.y), complex(circle.vx, circle.vy)
        self._t, self._trend = scene.t, Trend(scene.t, self._velocity)
        self.sprite = Sprite(circle.id, circle.x, circle.y, circle.radius, *self.identity[1:])
        self.sprite.tagger, self.sprite.frozen = circle.role == "tagger", circle.role == "frozen"
        self.sprite.scale = scene.scale
        self._role, self._measured_at = Debounce(circle.role), scene.t
        self._offset = self._correction = 0j  # still to blend in, and the sum of recent ones
        self._shake, self._jerks = 0.0, 0j
        self._resting_place, self._moved_at = self.place, scene.t

    def correct(self, t: float, place: complex, velocity: complex, drawn_at: float) -> None:
        if t < self._t:
            return
        before, elapsed = self._predict(drawn_at), t - self._t
        self._trend.follow(t, velocity)
        bend = sum(map(operator.mul, TREND_GAINS, self._trend.changes)) / TREND_LEAD
        self._t, self.place, self._velocity = t, place, velocity + bend
        correction = before - self._predict(drawn_at)
        reversal = max(-(correction * self._correction.conjugate()).real, 0.0)
        self._shake *= 1 - approach(elapsed, _SHAKE_SECONDS)
        self._shake += 0.2 * math.sqrt(reversal)
        self._offset += correction
        self._correction *= 1 - approach(elapsed, _CORRECTION_SECONDS)
        self._correction += correction

    def step(self, now: float, elapsed: float, is_present: bool, scale: float) -> None:
        sprite, circle, speed = self.sprite, self.circle, abs(self._velocity)
        slowness = 1 - smooth((speed - _STILL_SPEED) / 0.8)
        settling = _SETTLE_SECONDS + slowness * (_SLOW_SETTLE_SECONDS - _SETTLE_SECONDS)
        settling += _SHAKEN_SETTLE_SECONDS * smooth(self._shake / _SHAKE - 1)
        self._offset *= 1 - approach(elapsed, settling)
        self._go_to(self._predict(now), now, elapsed)

        fade, drift = approach(elapsed, _FADE_SECONDS), approach(elapsed, _DRIFT_SECONDS)
        role = self._role.follow(circle.role, now)
        self._measured_at = now if circle.measured else self._measured_at
        opacity = 1.0 if now - self._measured_at < _UNSEEN_SECONDS else _COASTING_OPACITY
        sprite.opacity += fade * (is_present * opacity - sprite.opacity)
        sprite.tagger += fade * ((role == "tagger") - sprite.tagger)
        sprite.frozen += fade * ((role == "frozen") - sprite.frozen)
        sprite.protection += fade * (circle.protection - sprite.protection)
        sprite.waiting += fade * ((circle.must_wait or role != "tagger") - sprite.waiting)
        sprite.shield += fade * (circle.shield - sprite.shield)
        sprite.radius += fade * (circle.radius - sprite.radius)
        sprite.scale += drift * (scale - sprite.scale)
        sprite.glow += drift * (circle.glow - sprite.glow)
        sprite.streak += drift * (circle.streak - sprite.streak)

    def _go_to(self, predicted: complex, now: float, elapsed: float) -> None:
        """A circle whose owner stands is held quite still, whatever noise their track has."""
        sprite = self.sprite
        if abs(predicted - self._resting_place) > _STILL_REACH:
            self._resting_place, self._moved_at = predicted, now
        if now - self._moved_at > _STILL_SECONDS:
            self._offset = sprite.place - predicted
            sprite.lag *= 1 - approach(elapsed, _STEADYING_SECONDS)
            sprite.stillness = min(sprite.stillness + elapsed / _DRIFT_SECONDS, 1.0)
        else:
            place = predicted + self._offset
            self._steady(place - sprite.place, elapsed)
            sprite.x, sprite.y = place.real, place.imag
            sprite.stillness = max(sprite.stillness - elapsed / _STIRRING_SECONDS, 0.0)

    def _steady(self, move: complex, elapsed: float) -> None:
        """The lag takes up what was unforeseen in a move, and has some play besides."""
        sprite = self.sprite
        jerk = move - self._trend.means[1] * min(elapsed, _GRACE_SECONDS)
        self._jerks = (self._jerks - jerk) * (1 - approach(elapsed, _STEADYING_SECONDS))
        lag = self._jerks + _at_most(sprite.lag - move - self._jerks, _PLAY)
        sprite.lag = _at_most(lag, _MOST_LAG * sprite.radius)

    def _predict(self, now: float) -> complex:
        trust = min(abs(self._velocity) / _STILL_SPEED, 1.0) ** 2
        lead = trust * (self._delay + min(max(now - self._t, -_LONGEST_LEAD), _LONGEST_LEAD))
        return self.place + self._velocity * lead


class Motion:
    def __init__(self, delay: float) -> None:
        """`delay` is the time lost before a frame arrives and after a picture leaves."""
        self._delay, self._scale = delay, 1.0
        self._followers: list[_Follower] = []
        self._shown: dict[int, _Follower] = {}  # by id, those of the last scene
        self._shown_at = self._drawn_at = -math.inf

    def show(self, scene: Scene) -> None:
        """An id that leaps to another body fades out here and in there."""
        self._shown_at, self._scale, self._shown = scene.t, scene.scale, {}
        # Scenes also come while nothing is drawn, as under an installer's guide.
        self._followers = [one for one in self._followers if scene.t - one.shown_at < _GONE_SECONDS]
        for circle in (*scene.circles, *scene.bystanders):
            place, identity = complex(circle.x, circle.y), _identity(circle)
            near = (
                one
                for one in self._followers
                if one.identity == identity and abs(one.place - place) <= _LEAP
            )
            if follower := max(near, key=lambda one: one.shown_at, default=None):
                follower.circle, follower.shown_at = circle, scene.t
                follower.correct(scene.t, place, complex(circle.vx, circle.vy), self._drawn_at)
            else:
                self._followers.append(follower := _Follower(circle, scene, self._delay))
            self._shown[circle.id] = follower

    def move(self, places: Places) -> None:
        """Newer positions for the circles of the last scene."""
        for number, x, y, vx, vy in places.tracks:
            follower, place = self._shown.get(number), complex(x, y)
            if follower and abs(follower.place - place) <= _LEAP:
                follower.correct(places.t, place, complex(vx, vy), self._drawn_at)

    def sprites(self, now: float) -> list[Sprite]:
        elapsed, self._drawn_at = now - self._drawn_at, now
        is_live, kept = now - self._shown_at < STALE_SECONDS, []
        for follower in self._followers:
            is_present = is_live and self._shown_at - follower.shown_at < _GRACE_SECONDS
            follower.step(now, elapsed, is_present, self._scale)
            if is_present or follower.sprite.opacity >= 0.01:
                kept.append(follower)
        self._followers = kept
        return [follower.sprite for follower in kept]
