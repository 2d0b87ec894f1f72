"""Where to draw each circle now: ahead of its last position, without jumps, and faded."""

import math
from dataclasses import dataclass

from appliance.display.floor.easing import Debounce, approach, smooth
from appliance.model.scene import Circle, Scene

STALE_SECONDS = 0.5  # without a scene, after which the circles fade away

_LONGEST_LEAD = 0.15  # seconds past the pipeline's delay, for a scene that is overdue
_SETTLE_SECONDS = 0.02  # over which a new scene's correction is blended in
_SLOW_SETTLE_SECONDS = 0.1  # for a walker, whose corrections are mostly noise
_SHAKEN_SETTLE_SECONDS = 0.6
_FADE_SECONDS = 0.1
_DRIFT_SECONDS = 0.25  # for size and ornament, where nobody waits for the change
_GRACE_SECONDS = 0.12  # a circle that misses two scenes does not blink
_GONE_SECONDS = 2.0  # by when its fade is long over
_STILL_SPEED = 0.4  # m/s; slower than this is mostly noise, which prediction would magnify
_LEAP = 1.0  # metres from one scene to the next
_SHAKE = 0.1  # metres; corrections that go back and forth by more are tracking's, not a player's
_COASTING_OPACITY = 0.6


@dataclass
class Sprite:
    id: int
    x: float
    y: float
    radius: float
    opacity: float = 0.0
    tagger: float = 0.0  # how much it has of this look, 0 to 1
    frozen: float = 0.0
    protection: float = 0.0
    shield: float = 0.0
    glow: float = 0.0
    streak: float = 0.0
    wake: complex = 0  # where it runs; 1 long at speed

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)


class _Follower:
    def __init__(self, circle: Circle, t: float, delay: float) -> None:
        self.circle, self.t, self._delay = circle, t, delay
        self.sprite = Sprite(circle.id, circle.x, circle.y, circle.radius)
        self.sprite.tagger, self.sprite.frozen = circle.role == "tagger", circle.role == "frozen"
        self._role, self._is_measured = Debounce(circle.role), Debounce(circle.measured)
        self._offset = self._correction = 0j  # still to blend in, and the sum of recent ones
        self._shake = 0.0

    def correct(self, circle: Circle, t: float, drawn_at: float) -> None:
        before = self._predict(drawn_at)
        self.circle, self.t = circle, t
        correction = before - self._predict(drawn_at)
        reversal = max(-(correction * self._correction.conjugate()).real, 0.0)
        self._shake += 0.2 * (math.sqrt(reversal) - self._shake)
        self._offset += correction
        self._correction = 0.7 * self._correction + correction

    def step(self, now: float, elapsed: float, is_present: bool) -> None:
        sprite, circle = self.sprite, self.circle
        velocity = complex(circle.vx, circle.vy)
        slowness = 1 - smooth((abs(velocity) - _STILL_SPEED) / 0.8)
        settling = _SETTLE_SECONDS + slowness * (_SLOW_SETTLE_SECONDS - _SETTLE_SECONDS)
        settling += _SHAKEN_SETTLE_SECONDS * smooth(self._shake / _SHAKE - 1)
        self._offset *= 1 - approach(elapsed, settling)
        place = self._predict(now) + self._offset
        sprite.x, sprite.y = place.real, place.imag

        fade, drift = approach(elapsed, _FADE_SECONDS), approach(elapsed, _DRIFT_SECONDS)
        role = self._role.follow(circle.role, now)
        opacity = 1.0 if self._is_measured.follow(circle.measured, now) else _COASTING_OPACITY
        sprite.opacity += fade * (is_present * opacity - sprite.opacity)
        sprite.tagger += fade * ((role == "tagger") - sprite.tagger)
        sprite.frozen += fade * ((role == "frozen") - sprite.frozen)
        sprite.protection += fade * (circle.protection - sprite.protection)
        sprite.shield += fade * (circle.shield - sprite.shield)
        sprite.radius += fade * (circle.radius - sprite.radius)
        sprite.glow += drift * (circle.glow - sprite.glow)
        sprite.streak += drift * (circle.streak - sprite.streak)
        wake = velocity and velocity / abs(velocity) * smooth(abs(velocity) - 0.5)
        sprite.wake += fade * (wake - sprite.wake)

    def _predict(self, now: float) -> complex:
        circle = self.circle
        trust = min(math.hypot(circle.vx, circle.vy) / _STILL_SPEED, 1.0) ** 2
        lead = trust * (self._delay + min(max(now - self.t, -_LONGEST_LEAD), _LONGEST_LEAD))
        return complex(circle.x + circle.vx * lead, circle.y + circle.vy * lead)


class Motion:
    def __init__(self, delay: float) -> None:
        """`delay` is the time lost before a frame arrives and after a picture leaves."""
        self._delay = delay
        self._followers: list[_Follower] = []
        self._shown_at = self._drawn_at = -math.inf

    def show(self, scene: Scene) -> None:
        """An id that leaps to another body fades out here and in there."""
        self._shown_at = scene.t
        # Scenes also come while nothing is drawn, as under an installer's guide.
        self._followers = [one for one in self._followers if scene.t - one.t < _GONE_SECONDS]
        for circle in scene.circles:
            near = (
                one
                for one in self._followers
                if one.circle.id == circle.id
                and math.hypot(one.circle.x - circle.x, one.circle.y - circle.y) <= _LEAP
            )
            if follower := max(near, key=lambda one: one.t, default=None):
                follower.correct(circle, scene.t, self._drawn_at)
            else:
                self._followers.append(_Follower(circle, scene.t, self._delay))

    def sprites(self, now: float) -> list[Sprite]:
        elapsed, self._drawn_at = now - self._drawn_at, now
        is_live, kept = now - self._shown_at < STALE_SECONDS, []
        for follower in self._followers:
            is_present = is_live and self._shown_at - follower.t < _GRACE_SECONDS
            follower.step(now, elapsed, is_present)
            if is_present or follower.sprite.opacity >= 0.01:
                kept.append(follower)
        self._followers = kept
        return [follower.sprite for follower in kept]
