"""Following how play goes for each player."""

import math

from appliance.game.tag.player import TagPlayer
from appliance.model.assessment import BreakdownKind, PlayAssessment

STANDING_SPEED = 0.4

_MEMORY_SECONDS = 300.0
_TURNING_SECONDS = 1.0  # a new tagger runs on for about this long: the tag paper, section 6.2
_CHASING_SPEED = 0.5
_CHASING_COSINE = math.cos(math.radians(45))


def update_stats(t: float, dt: float, players: list[TagPlayer], pointed_to: set[int]) -> None:
    taggers = [one for one in players if one.role == "tagger"]
    runners = [one for one in players if one.is_fair_game(t)]
    chasers = [one for one in taggers if one.seconds_in_role >= _TURNING_SECONDS]
    chased = [_prey_of(one, runners, pointed_to) for one in chasers]
    kept = 1 - dt / _MEMORY_SECONDS
    for player in players:
        stats, is_chased = player.stats, player in chased
        beyond_share = (player.role == "tagger") - len(taggers) / len(players)
        stats.burden = kept * stats.burden + dt * beyond_share
        stats.surplus = stats.burden * len(players) / max(len(taggers), 1)
        stats.chased = kept * stats.chased + dt * is_chased
        is_runner = player.role == "runner"
        stats.unchased = stats.unchased + dt if is_runner and not is_chased else 0.0
        stats.still = stats.still + dt if is_runner and player.speed < STANDING_SPEED else 0.0


def troubled(assessment: PlayAssessment, kind: BreakdownKind) -> set[int | None]:
    return {one.player for one in assessment.breakdowns if one.kind == kind}


def _prey_of(tagger: TagPlayer, runners: list[TagPlayer], pointed_to: set[int]) -> TagPlayer | None:
    """Of those whom the tagger runs toward, the one with an arrow, or else the nearest."""
    track, speed = tagger.track, tagger.speed
    ahead = []
    for runner in runners if speed >= _CHASING_SPEED else ():
        dx, dy = runner.track.x - track.x, runner.track.y - track.y
        if dx * track.vx + dy * track.vy > _CHASING_COSINE * speed * math.hypot(dx, dy):
            ahead.append(runner)
    return min(ahead, key=lambda one: (one.id not in pointed_to, tagger.gap_to(one)), default=None)
