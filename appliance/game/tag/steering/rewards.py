"""What circles tell of their players. It is only ever praise."""

from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.stats import STANDING_SPEED
from appliance.model.events import Event

_GLOW_SECONDS = 4.0
_CLOSE_GAP, _SAFE_GAP = 0.25, 1.5  # metres between circles, before and after an escape
_RUN_SECONDS, _FULL_RUN_SECONDS = 20.0, 40.0


class Rewards:
    def __init__(self) -> None:
        self._pressed_by: dict[TagPlayer, TagPlayer] = {}
        self._runs: dict[TagPlayer, float] = {}  # seconds on the move: hiding earns nothing

    def rest(self, dt: float, players: list[TagPlayer]) -> None:
        self._pressed_by = {}
        _dim(dt, players)

    def step(
        self, t: float, dt: float, players: list[TagPlayer], played: list[Event]
    ) -> list[Event]:
        _dim(dt, players)
        feats = {
            event.other: "tag" if event.kind == "tag" else "rescue"
            for event in played
            if event.kind in ("tag", "thawed")
        }
        feats |= dict.fromkeys(self._escapes(t, players), "escape")
        events, runs, self._runs = [], self._runs, {}
        for player in players:
            stats = player.stats
            if player.id in feats:
                stats.glow = 1.0
                events.append(Event(t, "glow", feats[player.id], player.id))
            run = runs.get(player, 0.0) + dt * (player.speed >= STANDING_SPEED)
            self._runs[player] = run = run if player.role == "runner" else 0.0
            streak = min(max(run - _RUN_SECONDS, 0.0) / (_FULL_RUN_SECONDS - _RUN_SECONDS), 1.0)
            if streak and not stats.streak:
                events.append(Event(t, "streak", "untagged", player.id))
            stats.streak = streak
        return events

    def _escapes(self, t: float, players: list[TagPlayer]) -> list[int]:
        taggers = [one for one in players if one.role == "tagger"]
        escaped, pressed_by, self._pressed_by = [], self._pressed_by, {}
        for runner in (one for one in players if one.is_fair_game(t)):
            tagger = pressed_by.get(runner)
            if tagger not in taggers:
                tagger = next((one for one in taggers if one.gap_to(runner) < _CLOSE_GAP), None)
            if tagger and tagger.gap_to(runner) > _SAFE_GAP:
                escaped.append(runner.id)
            elif tagger:
                self._pressed_by[runner] = tagger
        return escaped


def _dim(dt: float, players: list[TagPlayer]) -> None:
    for player in players:
        player.stats.glow = max(player.stats.glow - dt / _GLOW_SECONDS, 0.0)
