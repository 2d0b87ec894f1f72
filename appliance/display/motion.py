"""Where to draw each circle now: ahead of its last position, without jumps, and faded."""

import math
from dataclasses import dataclass

from appliance.scene import Circle, Point, Scene

_LONGEST_LEAD = 0.15  # seconds past the pipeline's delay, for a scene that is overdue
_STALE_SECONDS = 0.5  # without a scene, after which the circles fade away
_SETTLE_SECONDS = 0.02  # over which a new scene's correction is blended in
_FADE_SECONDS = 0.1
_STILL_SPEED = 0.4  # m/s; slower than this is mostly noise, which prediction would magnify
_LEAP = 1.0  # metres from one scene to the next
_COASTING_OPACITY = 0.55


@dataclass
class Sprite:
    x: float
    y: float
    radius: float
    opacity: float = 0.0
    tagger: float = 0.0  # 0 for a runner's look, 1 for the tagger's
    protection: float = 0.0
    spark: float = 0.0


@dataclass
class _Follower:
    sprite: Sprite
    circle: Circle
    t: float  # of the circle
    offset: Point = (0.0, 0.0)


class Motion:
    def __init__(self, delay: float) -> None:
        """`delay` is the time lost before a frame arrives and after a picture leaves."""
        self._delay = delay
        self._scene = Scene(-math.inf)
        self._followers: dict[int, _Follower] = {}
        self._sparks: dict[Point, Sprite] = {}
        self._drawn_at = -math.inf

    def show(self, scene: Scene) -> None:
        self._scene = scene
        for circle in scene.circles:
            if self._has_leapt(circle):  # to another body: fade out here and in there
                unused = min(0, *self._followers) - 1
                self._followers[unused] = self._followers.pop(circle.id)
            sprite = Sprite(circle.x, circle.y, circle.radius, tagger=circle.role == "tagger")
            follower = self._followers.setdefault(circle.id, _Follower(sprite, circle, scene.t))
            follower.circle, follower.t = circle, scene.t
            x, y = self._predict(follower, self._drawn_at)
            if follower.sprite is not sprite:
                follower.offset = follower.sprite.x - x, follower.sprite.y - y
        if scene.spark:
            self._sparks.setdefault(scene.spark, Sprite(*scene.spark, radius=0.3, spark=1.0))

    def sprites(self, now: float) -> list[Sprite]:
        elapsed, self._drawn_at = now - self._drawn_at, now
        fade, unsettled = (
            -math.expm1(-elapsed / _FADE_SECONDS),
            math.exp(-elapsed / _SETTLE_SECONDS),
        )
        is_live = now - self._scene.t < _STALE_SECONDS
        for number, follower in list(self._followers.items()):
            sprite, circle = follower.sprite, follower.circle
            follower.offset = follower.offset[0] * unsettled, follower.offset[1] * unsettled
            x, y = self._predict(follower, now)
            sprite.x, sprite.y = x + follower.offset[0], y + follower.offset[1]
            sprite.radius += fade * (circle.radius - sprite.radius)
            sprite.tagger += fade * ((circle.role == "tagger") - sprite.tagger)
            sprite.protection = circle.protection
            is_present = is_live and follower.t == self._scene.t
            opacity = is_present * (1.0 if circle.measured else _COASTING_OPACITY)
            if _fade_out(sprite, opacity, fade):
                del self._followers[number]
        for place, sprite in list(self._sparks.items()):
            if _fade_out(sprite, is_live and place == self._scene.spark, fade):
                del self._sparks[place]
        circles = [follower.sprite for follower in self._followers.values()]
        return [*self._sparks.values(), *sorted(circles, key=lambda sprite: sprite.tagger)]

    def _has_leapt(self, circle: Circle) -> bool:
        known = self._followers.get(circle.id)
        return bool(
            known and math.hypot(known.circle.x - circle.x, known.circle.y - circle.y) > _LEAP
        )

    def _predict(self, follower: _Follower, now: float) -> Point:
        circle = follower.circle
        trust = min(math.hypot(circle.vx, circle.vy) / _STILL_SPEED, 1.0) ** 2
        lead = trust * (self._delay + min(max(now - follower.t, -_LONGEST_LEAD), _LONGEST_LEAD))
        return circle.x + circle.vx * lead, circle.y + circle.vy * lead


def _fade_out(sprite: Sprite, opacity: float, fade: float) -> bool:
    """Move toward an opacity, and say whether the sprite is gone."""
    sprite.opacity += fade * (opacity - sprite.opacity)
    return opacity == 0 and sprite.opacity < 0.01
