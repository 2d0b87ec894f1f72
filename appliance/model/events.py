"""Things that happen in a game. Logs keep these causes, besides those in the manual's formats.md:

game_started: first_player. game_ended: field_empty, closed, engine_stopped.
joined: on_field. left: stepped_out, watching, lost, closed, waiting, helping, spectator. Both have
    identities_swapped when a player takes the id of someone off the field.
round_ended: time_up, all_frozen, goal_reached, too_few_players, groups_formed, turn_over, stopped.
tagger_chosen: first, more_players, returned, long_spell, or tagger_ and why the last one left.
tagger_released: alone, fewer_players.
circle_grown, circle_shrunk: long_spell, cannot_catch, often_tagger, strong_runner.
arrow: left_out, rarely_chased, not_chasing.
power_up_placed: idle, gathering. power_up_taken: bigger, smaller, shield.
pace_raised: standing, huddling, slow. glow: tag, rescue, escape.
"""

from typing import Literal, NamedTuple

Kind = Literal[
    # The host's, in any game.
    "game_started", "game_ended", "joined", "left", "role_changed", "identities_swapped", "mode",
    "round_started", "round_resumed", "round_ended", "paused", "resumed",
    # The assessment of play.
    "activity", "breakdown_began", "breakdown_ended",
    # The rules of tag.
    "tagger_chosen", "tagger_released", "tag", "tag_flagged", "thawed", "spark_caught",
    # Games with a score. The cause of `score` is the side: "blue", "orange" or "all". Its
    # `other` is the points that the side now has, and that of `result` is the points of all.
    "team_joined", "score", "result", "music", "game_dropped",
    # Steering.
    "circle_grown", "circle_shrunk", "circle_restored", "arrow", "power_up_placed",
    "power_up_taken", "pace_raised", "pace_settled", "glow", "streak", "staff_told",
]  # fmt: skip

TROUBLES = {  # the causes of a breakdown, in words for staff
    "not_chasing": "a tagger is not chasing",
    "cannot_catch": "a tagger cannot catch anyone",
    "left_out": "someone is left out",
    "idle": "someone is not joining in",
    "roles_ignored": "the group does not follow the circles",
}


class Event(NamedTuple):
    t: float
    kind: Kind
    cause: str
    player: int | None = None
    other: int | None = None  # the former tagger, a rescuer, an arrow's tagger, or a pair's other
    since: float | None = None  # when a pair was confused, a flagged tag made, or a round stopped
