"""Longer protection and longer waits, so that play keeps to a pace that a child can follow."""

from appliance.game.tag.player import HANDOVER_SECONDS, PROTECTION_SECONDS, TagPlayer
from appliance.model.events import Event

_SECONDS_A_TAG = 5.0  # the least, on average, for each tag that a player is in
_SAVED_SECONDS = 7.5  # of quiet play, which allow a quick tag and a quick tag back
_CROWDED_WAIT = 3.0  # seconds before a new tagger can tag, on a full field
_FAIR_SURPLUS = 10.0  # seconds
_NEXT_TICKS = 0.15  # seconds, so that one protection follows another without a gap
_DODGING_GAP = 0.8  # metres between circles


def give_rests(t: float, players: list[TagPlayer], played: list[Event], crowding: float) -> None:
    """Call it after a tick's tags. It lengthens what the rules have just begun."""
    in_tags = {number for one in played if one.kind == "tag" for number in (one.player, one.other)}
    slowing = (_CROWDED_WAIT - HANDOVER_SECONDS) * crowding
    is_new_round = any(one.kind == "round_started" for one in played)
    if is_new_round or any(one.kind == "round_resumed" for one in played):
        taggers = [one for one in players if one.role == "tagger"]
        for rank, tagger in enumerate(taggers):  # one after another, so that tags come singly
            wait = HANDOVER_SECONDS + slowing * (rank + 1) / len(taggers)
            # Nothing saved counts here, or a pair's rounds would be over as they began.
            owed = min(tagger.stats.busy_until + _SAVED_SECONDS - t, _SECONDS_A_TAG)
            tagger.hold_back(t, max(wait, owed * is_new_round))
    for player in players:
        stats, is_new = player.stats, player.role_since == t
        if player.id in in_tags:
            stats.busy_until = max(stats.busy_until, t - _SAVED_SECONDS) + _SECONDS_A_TAG
        owed = stats.busy_until - t
        if player.role == "runner" and is_new:
            player.protect(t, max(PROTECTION_SECONDS, owed))
        elif player.role == "tagger" and player.id in in_tags:
            wait = HANDOVER_SECONDS + slowing * (1 - player.slowness)
            player.hold_back(t, max(wait, 0.0 if is_new else owed))


def let_dodge(t: float, players: list[TagPlayer]) -> None:
    """A slow runner cannot get away, so while they have had their share they are let off.

    It is the brief protection that everyone has at times, and only once a tagger has come for them.
    """
    taggers = [one for one in players if one.role == "tagger"]
    for player in players:
        is_due = player.slowness * player.stats.surplus > _FAIR_SURPLUS
        if (
            is_due
            and player.is_fair_game(t + _NEXT_TICKS)
            and any(player.gap_to(one) < _DODGING_GAP for one in taggers)
        ):
            player.protect(t, PROTECTION_SECONDS)
