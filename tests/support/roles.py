"""Games with known roles, for the tests and benchmarks of role recognition."""

from dataclasses import replace

import numpy as np

from appliance.behaviour.breakdowns.episodes import find_breakdowns
from appliance.behaviour.roles.offline import Method, recognise
from appliance.behaviour.roles.paper import Bounds
from appliance.behaviour.roles.preparing import prepare
from appliance.behaviour.roles.scoring import Scorer, total
from appliance.behaviour.roles.ticks import resample
from appliance.game.host import Host
from appliance.model.clips import ROLES, TAGGER, UNKNOWN, Clip
from appliance.model.scene import Circle, Scene
from appliance.simulation.paths import Followers
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.storage.models.breakdown import load_breakdown_weights
from appliance.storage.tables.tracks import read_clips
from appliance.system.clock import TICK_SECONDS
from appliance.training.games import play_games
from tests.support.scenes import DATA, SelfRefereed, Stage
from tests.support.scoring import MATCH_RADIUS

NOTICE_SECONDS = 15.0
WEIGHTS = load_breakdown_weights()


def clip_of(rows, **about):
    """From rows of t, id, x, y and role."""
    t, ids, x, y, role = np.array(sorted(rows)).T
    ids, player = np.unique(ids.astype(int), return_inverse=True)
    xy, role = np.column_stack([x, y]), role.astype(np.int8)
    return Clip("", tuple(map(str, ids)), t.copy(), player, xy, role, **about)


def demo_game(players, seconds, seed, size=(7.0, 6.0), is_steered=False):
    """The demo's players under the real rules. They share no code with `play_games`' players."""
    site = REFERENCE_SITE.model_copy(update={"field": PlayField(size=size)})
    crowd, rows = SelfRefereed(site, players, seed), []
    if is_steered:
        crowd.game = Host(site, seed)
    for t in np.arange(0, seconds, TICK_SECONDS + 1e-9):
        crowd.at(t)
        circles = crowd.game.scene.circles
        if any(one.role == "tagger" for one in circles):
            rows += [(round(t, 3), one.id, one.x, one.y, ROLES.index(one.role)) for one in circles]
    return clip_of(rows, field=size)


def through_perception(clip, seed):
    """As the tracker sees bodies on these paths. A track has the role of the nearest body."""
    stage = Stage(Followers(clip.paths(), seed), seed)
    tracker, rows = stage.tracker(), []
    for t, first, end in zip(clip.times, clip.starts, clip.starts[1:], strict=False):
        for frame in stage.rig.frames_until(t):
            tracker.update(frame)
        for track in tracker.tracks(t):
            gaps = np.hypot(*(clip.xy[first:end] - track[1:3]).T)
            role = clip.role[first + gaps.argmin()] if gaps.min() < 2 * MATCH_RADIUS else UNKNOWN
            rows.append((t, track.id, track.x, track.y, role))
    return clip_of(rows, field=clip.field)


def as_csv(clips):
    lines = ["session,t,id,x,y,role"]
    for clip in clips:
        rows = zip(clip.t.tolist(), clip.player, clip.xy.tolist(), clip.role, strict=True)
        lines += [
            f"{clip.name},{t},{clip.ids[player]},{x:.3f},{y:.3f},{ROLES[role]}"
            for t, player, (x, y), role in rows
        ]
    return "\n".join(lines) + "\n"


def scored(clips, **settings):
    scores = []
    for clip in clips:
        found = recognise(resample(clip), Method(**settings), Bounds(*clip.field))
        scores.append(Scorer(clip).score(found.is_tagger))
    return total(scores)


def sure_guesses(clips, **settings):
    """For each guess with a probability above 0.9, whether it is right."""
    found = (recognise(resample(one), Method(**settings), Bounds(*one.field)) for one in clips)
    pairs = zip(clips, found, strict=True)
    return np.concatenate([clip.role[one.p_tagger > 0.9] == TAGGER for clip, one in pairs])


def real_pursuit(name):
    """The chases have a known field. Otherwise it is the box that the players stay in."""
    field = (8, 6) if name == "chases" else None
    games = prepare(read_clips(DATA / f"{name}.csv", True), name, field, False)
    return [replace(clip, xy=clip.xy - box[2:], field=box[:2]) for clip, box, _ in games]


def scenes_of(clip):
    places, players, roles = clip.xy.tolist(), clip.player.tolist(), clip.role.tolist()
    for t, first, end in zip(clip.times.tolist(), clip.starts, clip.starts[1:], strict=False):
        circles = (
            Circle(int(clip.ids[players[n]]), *places[n], 0, 0, 0.45, ROLES[roles[n]], 0.0, True)
            for n in range(first, end)
        )
        yield Scene(t, tuple(circles))


def staged(styles, players, seed, trouble):
    """For each game in which the trouble lasted, the kinds noticed of it within NOTICE_SECONDS."""
    end = trouble.start + NOTICE_SECONDS
    games = play_games(styles, players, end, seed, trouble=trouble)
    for clip, who, astray in zip(*games, strict=True):
        during = clip.times >= trouble.start - 0.05
        if trouble.kind == "roles_ignored":  # for at least half of the time
            has_lasted = astray[during].mean() >= 0.5
        else:  # no stray tag gave that player another role
            has_lasted = np.ptp(clip.role[clip.player == who][during]) == 0
        if has_lasted:
            yield {
                one.what
                for one in find_breakdowns(clip, WEIGHTS)
                if one.end > trouble.start and one.player in (None, clip.ids[who])
            }
