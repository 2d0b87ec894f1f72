"""Why play must stand still: staff said so, the field is too full, or someone lies on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.model.scene import PauseCause, Point
from appliance.model.tracks import Track
from appliance.site.schema import Site

LONGEST_PAUSE_SECONDS = 6 * 3600.0  # longer than a morning of lessons, and shorter than a night

_CROWD_SECONDS = 2.0  # over the limit, or within it again: a stray track is gone sooner
_LYING_HEIGHT = 0.4  # a 1.1 m child who sits on the floor is about 0.55 m tall
_STILL_SECONDS, _STILL_REACH = 3.0, 0.5
_UNSEEN_SECONDS = 60.0  # a helper who bends over them hides them from the sensors
_GETTING_UP_REACH = 1.5
# From high up, a stereo camera loses whoever falls in its floor's noise. So going down and out of
# sight counts as lying too, except at the edge of the field.
_SINKING_SHARE, _EDGE = 0.51, 0.3


@dataclass
class _Lying:
    place: Point
    since: float
    seen_at: float
    is_still: bool = False
    is_waived: bool = False
    has_sunk: bool = False  # out of sight


class Pauses:
    def __init__(self, site: Site) -> None:
        self._field, self._minds_lying = site.field, site.game.pause_for_lying
        self.full_limit = site.player_limit  # of the whole field
        self.area = site.field.area  # that is lit
        self.is_held = False  # by staff
        self.unattended = 0.0  # seconds of pause since staff last gave a command
        self._was_down = False  # before a restart, and not seen since
        self._t = math.inf
        self.is_crowded, self._agreed_at = False, -math.inf
        self._lying: dict[int, _Lying] = {}
        self._known: dict[int, Track] = {}

    @property
    def player_limit(self) -> int:
        share = self.area.width * self.area.depth / math.prod(self._field.size)
        return max(int(self.full_limit * share), min(self.full_limit, 3))

    @property
    def cause(self) -> PauseCause | None:
        if self.is_held:
            return "staff"
        if self.is_someone_down:
            return "someone_down"
        return "crowded" if self.is_crowded else None

    @property
    def is_someone_down(self) -> bool:
        is_seen = any(one.is_still and not one.is_waived for one in self._lying.values())
        return self._was_down or is_seen

    def restore(self, is_held: bool, is_someone_down: bool, unattended: float) -> None:
        """No track starts on someone who lies, so only staff may be able to end that pause."""
        self.is_held, self.unattended = is_held, unattended
        self._was_down = is_someone_down and self._minds_lying

    def resume(self) -> None:
        """Staff have looked, so whatever lies there now may stay: it could be a coat."""
        self.is_held = self._was_down = False
        for one in self._lying.values():
            one.is_waived = one.is_still

    def update(self, t: float, tracks: Sequence[Track], players: int) -> None:
        self._end_if_forgotten(t)
        if (players > self.player_limit) == self.is_crowded or math.isinf(self._agreed_at):
            self._agreed_at = t
        elif t - self._agreed_at >= _CROWD_SECONDS:
            self.is_crowded, self._agreed_at = not self.is_crowded, t
        if self._minds_lying:
            self._look_for_lying(t, tracks)
            self._was_down &= not any(one.is_still for one in self._lying.values())

    def _end_if_forgotten(self, t: float) -> None:
        """Ends a forgotten pause, or the next morning's children would find a dead floor."""
        elapsed, self._t = max(t - self._t, 0.0), t
        self.unattended = self.unattended + elapsed if self.cause else 0.0
        if self.unattended >= LONGEST_PAUSE_SECONDS:
            self.resume()

    def _look_for_lying(self, t: float, tracks: Sequence[Track]) -> None:
        for track in tracks:
            place, lying = (track.x, track.y), self._lying.get(track.id)
            if track.height >= _LYING_HEIGHT or not self._field.contains(*place):
                self._lying.pop(track.id, None)
            elif lying and (lying.is_still or math.dist(place, lying.place) < _STILL_REACH):
                lying.place = place if lying.is_still else lying.place
                lying.seen_at, lying.is_still = t, t - lying.since >= _STILL_SECONDS
                lying.has_sunk = False
            else:
                self._lying[track.id] = _Lying(place, t, t)
        newcomers = [(one.x, one.y) for one in tracks if one.id not in self._known]
        before, self._known = self._known, {track.id: track for track in tracks}
        for number, last in before.items():
            is_low = last.height < _SINKING_SHARE * last.stature
            if (
                number not in self._known
                and is_low
                and self._field.contains(last.x, last.y, -_EDGE)
            ):
                self._lying.setdefault(number, _Lying((last.x, last.y), t, t)).has_sunk = True
        for number, lying in list(self._lying.items()):
            lying.is_still |= lying.has_sunk and t - lying.since >= _STILL_SECONDS
            if number not in self._known and (
                not (lying.is_still or lying.has_sunk)
                or t - lying.seen_at >= _UNSEEN_SECONDS
                or any(math.dist(place, lying.place) < _GETTING_UP_REACH for place in newcomers)
            ):
                del self._lying[number]
