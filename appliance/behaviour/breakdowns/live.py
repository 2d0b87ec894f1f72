"""Noticing, as it happens, that play has broken down."""

import math
from collections.abc import Sequence

import numpy as np

from appliance.behaviour.breakdowns.classifier import Weights
from appliance.behaviour.breakdowns.detector import (
    PLAYER_KINDS,
    Assigned,
    BreakdownDetector,
    activity_code,
)
from appliance.behaviour.roles.ticks import Ticks
from appliance.model.assessment import Breakdown, BreakdownKind
from appliance.model.events import Event
from appliance.model.scene import Circle, Scene
from native.roles.network import Network

_SLOTS = 512  # so many that a slot's last owner is long forgotten


class LiveBreakdowns:
    """Finds breakdowns from every tick's scene. Without a tagger or a runner there is none."""

    def __init__(self, weights: Weights, roles: Network | None = None) -> None:
        self._networks = weights, roles
        self._detector, self._t = BreakdownDetector(_SLOTS, *self._networks), -math.inf
        self._slots: dict[int, int] = {}  # the longest unseen first
        self._out_of_reach = 0
        self.breakdowns: tuple[Breakdown, ...] = ()
        self.p_tagger: dict[int, float] = {}  # by id, from behaviour alone; none for the frozen

    def step(self, scene: Scene, events: Sequence[Event], activity: str | None) -> list[Event]:
        """Returns the breakdowns that have just ended or begun."""
        for event in events:
            if event.kind == "identities_swapped":
                assert event.player is not None and event.other is not None
                self._follow_bodies(event.player, event.other)
            elif event.kind == "game_ended":
                self._detector = BreakdownDetector(_SLOTS, *self._networks)
        if scene.t <= self._t:
            return []
        self._t, found = scene.t, self._find(scene, activity)
        if not found and not self.breakdowns:
            return []
        ended = [one for one in self.breakdowns if one[:2] not in found]
        lasting = [one for one in self.breakdowns if one[:2] in found]
        known = [one[:2] for one in lasting]
        begun = [Breakdown(*one, scene.t) for one in found if one not in known]
        self.breakdowns = (*lasting, *begun)
        return [
            *(Event(scene.t, "breakdown_ended", kind, who, since=t) for kind, who, t in ended),
            *(Event(scene.t, "breakdown_began", kind, who) for kind, who, _ in begun),
        ]

    def _find(self, scene: Scene, activity: str | None) -> list[tuple[BreakdownKind, int | None]]:
        circles = [one for one in scene.circles if one.role in ("tagger", "runner")]
        is_tagger = [one.role == "tagger" for one in circles]
        out_of_reach = len(scene.circles) - is_tagger.count(False)
        has_caught, self._out_of_reach = out_of_reach > self._out_of_reach, out_of_reach
        if not circles:
            self.p_tagger = {}
            return []
        ids = [one.id for one in circles]
        ticks = Ticks(
            np.array([float(scene.t)]),
            np.array([0, len(ids)]),
            np.array([self._slot(player) for player in ids]),
            np.array([(one.x, one.y) for one in circles], float),
        )
        doing = np.array([activity_code(activity)])
        assigned = Assigned(np.array(is_tagger), np.array([has_caught]), doing)
        p_tagger, kinds, is_astray = self._detector.advance(ticks, assigned)
        self.p_tagger = dict(zip(ids, p_tagger.tolist(), strict=True))
        if is_astray[0]:
            return [("roles_ignored", None)]
        judged = zip(ids, kinds.tolist(), strict=True)
        return [(PLAYER_KINDS[kind], player) for player, kind in judged if kind]

    def _slot(self, player: int) -> int:
        slots = self._slots
        if player not in slots:
            slots[player] = len(slots) if len(slots) < _SLOTS else slots.pop(next(iter(slots)))
        slots[player] = slots.pop(player)
        return slots[player]

    def _follow_bodies(self, one: int, other: int) -> None:
        self._slots[one], self._slots[other] = self._slot(other), self._slot(one)


def load_breakdown_kernels(weights: Weights) -> None:
    """Loads the kernels, for which the first tick would otherwise wait."""
    circle = Circle(1, 0.0, 0.0, 0.0, 0.0, 1.0, "tagger", 0.0, True)
    LiveBreakdowns(weights).step(Scene(0.0, (circle,)), [], None)
