"""Many games of tag at once, as tracks with roles. With no bodies or sensors, it is fast."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from appliance.game.tag.player import HANDOVER_SECONDS, PROTECTION_SECONDS
from appliance.model.assessment import BreakdownKind
from appliance.model.clips import Clip
from appliance.simulation.people import CLOSEST
from appliance.training import tactics
from appliance.training.styles import Style
from appliance.training.tactics import pick, unit
from native.arrays import Complexes, Flags, Floats

_STEP = 0.05
_HAND_REACH = 0.55
_WAVER_SECONDS, _PAUSE_SECONDS, _FEINT_SECONDS, _ROAM_SECONDS = 0.4, 0.7, 0.4, 2.5
_STROLL = 0.2  # of a player's best speed
_FAR = 100.0


class Trouble(NamedTuple):
    """From `start` on it befalls the tagger of that moment, a runner, or the group."""

    kind: BreakdownKind
    start: float
    keeps_running: bool = False  # a player who is left out otherwise gives up, and strolls
    pace: float = 1.0  # scales the speed of that stroll, or of a tagger who cannot catch


class Games(NamedTuple):
    clips: list[Clip]
    troubled: list[int]  # for each game, whom the trouble befell
    astray: Flags  # for each game and tick, whether the roles played differ from those shown


def play_games(
    styles: Sequence[Style],
    players: int,
    seconds: float,
    seed: int,
    taggers: int = 1,
    trouble: Trouble | None = None,
) -> Games:
    """A game in each style, at 20 Hz."""
    rng = np.random.default_rng([seed, players])
    play = _Play(styles, players, taggers, rng)
    times = np.round(np.arange(0, seconds, _STEP), 3)
    places = np.empty((len(styles), len(times), players), complex)
    roles = np.empty(places.shape, np.int8)
    astray = np.empty(places.shape[:2], bool)
    for step, t in enumerate(times):
        if trouble and not play.trouble and t >= trouble.start:
            play.stage(trouble)
        play.advance(t)
        places[:, step], roles[:, step] = play.place, play.shown.is_tagger
        astray[:, step] = (play.shown.is_tagger != play.played.is_tagger).any(axis=1)
    clips = [
        Clip(
            f"game-{number + 1}",
            tuple(str(player + 1) for player in range(players)),
            np.repeat(times, players),
            np.tile(np.arange(players), len(times)),
            rng.normal(places[number].view(float).reshape(-1, 2), style.jitter).round(3),
            roles[number].ravel(),
            field=(style.width, style.depth),
            source="simulation",
        )
        for number, style in enumerate(styles)
    ]
    return Games(clips, play.troubled.argmax(axis=1).tolist(), astray)


class _Roles:
    def __init__(self, is_tagger: Flags) -> None:
        self.is_tagger = is_tagger.copy()
        self.changed_at = np.full(is_tagger.shape, -_FAR)

    def protected(self, t: float) -> Flags:
        return np.asarray(~self.is_tagger & (t - self.changed_at < PROTECTION_SECONDS))

    def tag(self, t: float, place: Complexes, reach: float) -> None:
        """At most one tag in each game."""
        can_tag = self.is_tagger & (t - self.changed_at >= HANDOVER_SECONDS)
        pairs = can_tag[:, :, None] & ~(self.is_tagger | self.protected(t))[:, None, :]
        gaps = np.where(pairs, np.abs(place[:, :, None] - place[:, None, :]), _FAR)
        gaps = gaps.reshape(len(place), -1)
        games = np.flatnonzero(gaps.min(axis=1, keepdims=True) < reach)
        for players in np.divmod(gaps[games].argmin(axis=1), place.shape[1]):
            self.is_tagger[games, players] ^= True
            self.changed_at[games, players] = t


class _Play:
    def __init__(
        self, styles: Sequence[Style], players: int, taggers: int, rng: np.random.Generator
    ) -> None:
        self._rng, self._shape = rng, (len(styles), players)
        self._style = style = Style(*np.array(styles).T[:, :, None])  # each trait as a column
        self.place, self._goal = self._anywhere(), self._anywhere()
        self._velocity = np.zeros(self._shape, complex)
        self._past = deque([(self.place, self._velocity)] * 10, maxlen=10)
        self._speed = style.speed * rng.uniform(0.9, 1.1, self._shape)
        self._reaction = style.reaction * rng.uniform(0.85, 1.1, self._shape)
        self._waver = np.zeros(self._shape)
        self._laps = rng.choice([-1.0, 1.0], self._shape) * (style.laps > 0.6)
        self._pausing, self._halting, self._dodging = np.zeros((3, *self._shape), bool)
        self._prey = np.zeros(self._shape, np.intp)
        self.shown = self.played = _Roles(rng.random(self._shape).argsort(axis=1) < taggers)
        self.trouble: BreakdownKind | None = None
        self.troubled, self._strolls = np.zeros(self._shape, bool), False
        self._pace = 1.0

    def stage(self, trouble: Trouble) -> None:
        self.trouble = kind = trouble.kind
        self._pace = trouble.pace
        self._strolls = kind == "left_out" and not trouble.keeps_running
        if kind == "roles_ignored":  # another is it, and tags by hand as in the paper's session 5
            self.played = _Roles(np.roll(self.shown.is_tagger, 1, axis=1))
            return
        among = self.shown.is_tagger == (kind in ("not_chasing", "cannot_catch"))
        draws = among * self._rng.random(self._shape)
        self.troubled = draws == draws.max(axis=1, keepdims=True)

    def advance(self, t: float) -> None:
        style = self._style
        self._change_moods()
        wanted = self._wishes(t) * ~self._halting * self._speed * np.exp(1j * self._waver)
        wanted += 4 * tactics.keep_clear(self.place, 0.6)
        wanted = np.where(self.troubled & (self.trouble == "idle"), 0, wanted)
        ahead = self.place + 0.25 * wanted
        wanted += 4 * (tactics.on_field(ahead, style) - ahead)
        change = (wanted - self._velocity) * 0.35
        change = unit(change) * np.minimum(np.abs(change), style.agility * _STEP)
        place = self.place + (self._velocity + change) * _STEP
        place = tactics.on_field(place + tactics.keep_clear(place, CLOSEST) / 2, style)
        self.place, self._velocity = place, (place - self.place) / _STEP
        self._past.appendleft((self.place, self._velocity))
        self.shown.tag(t, place, style.reach)
        if self.played is not self.shown:
            self.played.tag(t, place, _HAND_REACH)

    def _wishes(self, t: float) -> Complexes:
        """Velocities, as shares of each player's best speed."""
        style, roles, place = self._style, self.played, self.place
        lags = np.round(np.ravel(style.lag) / _STEP).astype(int)
        seen, seen_velocity = np.array(self._past)[lags, :, np.arange(len(lags))].swapaxes(0, 1)
        seen = seen + 0.5 * style.lag * seen_velocity
        distances = np.abs(place[:, :, None] - seen[:, None, :])
        since = t - roles.changed_at
        feared = roles.is_tagger ^ (since < style.notices * style.reaction)
        threat = pick(seen, (distances + _FAR * ~feared[:, None, :]).argmin(axis=2))

        roaming = tactics.roam(place, self._goal, self._laps, style)
        running = tactics.flee(place, threat, self._dodging, style)
        running = np.where(np.abs(place - threat) < style.wary, running, roaming)
        if np.any(style.plans):
            planned = tactics.plan(place, self._velocity, threat, self._speed, style)
            running = np.where(style.plans > 0, planned, running)
        newest = pick(seen, np.where(roles.is_tagger, since, np.inf).argmin(axis=1, keepdims=True))
        unaware = np.where(
            style.persists > 0.5, unit(newest - place), 0.4 * self._velocity / self._speed
        )
        running = np.where(feared & ~roles.is_tagger, unaware, running)

        self._choose_prey(t, distances)
        chasing = tactics.pursue(
            place, pick(seen, self._prey), pick(seen_velocity, self._prey), style
        )
        chasing = np.where(self._pausing, 0.5 * roaming, chasing)
        dazed = np.minimum(1.5 * (1 - style.freezes), 1) * np.where(
            feared, self._velocity / self._speed, running
        )
        chasing = np.where(since < self._reaction, dazed, chasing)
        return self._with_trouble(np.where(roles.is_tagger, chasing, running), roaming)

    def _choose_prey(self, t: float, distances: Floats) -> None:
        barred = self.played.is_tagger | self.played.protected(t)
        if self.trouble in ("idle", "left_out"):
            barred = barred | self.troubled
        whims = np.exp(self._style.whim * self._rng.normal(size=self._shape))
        best = (distances * whims[:, None, :] + _FAR * barred[:, None, :]).argmin(axis=2)
        is_due = self._chance(1 / self._style.patience) | ~self.played.is_tagger
        is_due |= np.take_along_axis(barred, self._prey, axis=1)
        self._prey = np.where(is_due, best, self._prey)

    def _with_trouble(self, wishes: Complexes, roaming: Complexes) -> Complexes:
        if self.trouble == "cannot_catch":
            return np.where(self.troubled, 0.35 * self._pace * wishes, wishes)
        if self.trouble == "not_chasing":
            return np.where(self.troubled, roaming, wishes)
        if self.trouble in ("idle", "left_out"):
            # Taggers give that player a berth, or a stray tag would end the trouble.
            room = (self._style.reach + 0.6) * self.troubled
            berth = tactics.keep_clear(self.place, room[:, None, :])
            wishes = wishes + 3 * berth * self.played.is_tagger
        if self._strolls:
            stroll = _STROLL * self._pace * unit(self._goal - self.place)
            return np.where(self.troubled, stroll, wishes)
        return wishes

    def _change_moods(self) -> None:
        style, keep = self._style, np.exp(-_STEP / _WAVER_SECONDS)
        noise = np.sqrt(1 - keep**2) * self._rng.normal(size=self._shape)
        self._waver = keep * self._waver + style.waver * noise
        for mood, share in ((self._pausing, style.pauses), (self._halting, style.halts)):
            mood ^= self._chance(np.where(mood, 1, share / (1 - share)) / _PAUSE_SECONDS)
        self._dodging ^= self._chance(np.where(self._dodging, 1 / _FEINT_SECONDS, style.feints))
        self._goal = np.where(self._chance(1 / _ROAM_SECONDS), self._anywhere(), self._goal)

    def _chance(self, rate: Floats | float) -> Flags:
        return self._rng.random(self._shape) < rate * _STEP

    def _anywhere(self) -> Complexes:
        x, y = self._rng.uniform(0.08, 0.92, (2, *self._shape))
        return np.asarray(x * self._style.width + 1j * y * self._style.depth)


def end_to_end(clips: Sequence[Clip]) -> Clip:
    """One clip, with so long a pause between these that a model forgets the last."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(clip, name) for clip in clips])
        for name in ("player", "xy", "role")
    }
    t = np.concatenate([clip.t + n * (clips[0].t[-1] + 10) for n, clip in enumerate(clips)])
    return replace(clips[0], t=t, **columns)
