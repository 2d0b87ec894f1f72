"""Group activity: the three models offline, and the shipped one live."""

import time
from dataclasses import replace
from itertools import count

import numpy as np

from appliance.analysis.activity.continuous import label_by
from appliance.analysis.activity.training import train
from appliance.behaviour.activity.from_clips import play_of
from appliance.behaviour.activity.labelling import label
from appliance.behaviour.activity.live import LiveActivity
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.storage.models.activity import load_live_model
from appliance.storage.tables.tracks import read_clips
from appliance.training.fit_activity import walkers
from appliance.training.playtime import ACTIVITIES, playtime_scenes
from tests.support.handball import match_play, shuffled, stop_and_go
from tests.support.playtime import perceived_scenes, watched
from tests.support.scenes import DATA

KINDS = ("svm", "dst", "invariant")
TRAINING_TARGETS = {"svm": "< 10", "dst": "< 30", "invariant": ""}
SEEDS, SECONDS = (1000, 1001, 1002), 90


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def hits(model, plays):
    return np.concatenate([label(model, play) == play.labels for play in plays])


def thinned(plays, names):
    """Of these classes, only every third segment keeps its label."""
    turns = {name: count() for name in names}
    plays = [replace(play, labels=play.labels.copy()) for play in plays]
    for play in plays:
        for first, end in play.segments():
            if (name := play.labels[first]) in turns and next(turns[name]) % 3:
                play.labels[first:end] = ""
    return plays


def against_svm(what, learnt, tested):
    svm, ours = (label_by(train(kind, learnt, 1.0), tested) for kind in ("svm", "invariant"))
    theirs, own = svm.figures("svm"), ours.figures("invariant")
    return (
        f"{what}: invariant right; errors fewer than svm's by; changes, of the truth's",
        f"{own['accuracy']:.1%}; {1 - own['errors'] / theirs['errors']:.0%}; "
        f"{own['changes_a_minute'] / ours.true_changes_a_minute():.2f}",
        f"{theirs['accuracy']:.1%}",
        ">= 33 %; <= 2",
    )


def real_rows():
    clips = read_clips(DATA / "team_phases.csv")
    learnt, tested = [play_of(clip) for clip in clips[:23]], clips[23:]
    plain, mixed = [play_of(clip) for clip in tested], [play_of(shuffled(clip)) for clip in tested]
    for kind in KINDS:
        model = train(kind, learnt, 1.0)
        measured = f"{hits(model, plain).mean():.1%}; shuffled {hits(model, mixed).mean():.1%}"
        yield f"Real basketball, {kind}: instants right", measured, ""
    yield against_svm("Real basketball", learnt, plain)
    for names in (("defence", "returning"), ("offence", "slow_advance")):
        what = f"Real basketball, a third of the {' and '.join(names)}"
        yield against_svm(what, thinned(learnt, names), plain)
    short = [play_of(clip.take(clip.player != n % 5)) for n, clip in enumerate(tested)]
    yield "Real basketball, invariant, a player missing", f"{hits(model, short).mean():.1%}", ""


def paper_size_rows():
    learnt, tested = match_play(1000), match_play(1001)
    for kind in KINDS:
        label(train(kind, [learnt.cut(0, 1500)], 4.0), tested.cut(0, 9))  # loads the kernels
        model, training = timed(train, kind, [learnt], 4.0)
        right, labelling = timed(hits, model, [tested])
        what = f"15,000 frames, 7 players, 5 classes, {kind}"
        yield f"{what}: CPU s to train", f"{training:.1f}", TRAINING_TARGETS[kind]
        yield f"{what}: CPU s to label", f"{labelling:.2f} ({right.mean():.1%} right)", ""


def live_score(games):
    truth, labels = (
        np.hstack([getattr(one, name) for one in games]) for name in ("truth", "labels")
    )
    recalls = " ".join(f"{np.mean(labels[truth == name] == name):.0%}" for name in ACTIVITIES)
    changes = sum(len(one.events) for one in games) / len(games) / SECONDS * 60
    return f"{np.hstack([one.hits for one in games]).mean():.1%}; {recalls}; {changes:.0f}"


def live_rows():
    yield "Live: ticks right; recall of each; changes a minute", " ".join(ACTIVITIES), ""
    for players, size in ((2, (5.0, 4.0)), (8, (7.0, 6.0)), (20, (7.0, 6.0)), (12, (16.0, 10.0))):
        field = PlayField(size=size)
        games = [watched(playtime_scenes(field, players, seed, SECONDS), field) for seed in SEEDS]
        yield f"Live, {players} players, {size[0]:g} x {size[1]:g} m", live_score(games), ""
    games = [watched(perceived_scenes(8, seed, SECONDS)) for seed in SEEDS[:2]]
    yield "Live, 8 players, 7 x 6 m, through perception", live_score(games), ""
    labels = [label(load_live_model(None), play_of(clip)) for clip in walkers(2, 1000)]
    yield (
        "People who walk about: labelled other",
        f"{np.mean(np.hstack(labels) == 'other'):.1%}",
        "",
    )
    for players in (8, 20):
        live = LiveActivity(load_live_model(None), REFERENCE_SITE.field)
        scenes = [scene for scene, _ in playtime_scenes(REFERENCE_SITE.field, players, 1000, 30)]
        median, slow = 1000 * np.percentile([timed(live.step, one)[1] for one in scenes], [50, 99])
        yield f"Live, {players} players: ms a tick", f"{median:.3f}; {slow:.3f} at 99 %", "< 0.3"


def rows():
    if DATA:
        yield from real_rows()
    learnt, tested = play_of(stop_and_go(1000, 900, 0.75)), play_of(stop_and_go(1001, 900, 0.4))
    yield *against_svm("Two players, other shares", [learnt], [tested])[:3], "changes <= 2"
    yield from paper_size_rows()
    yield from live_rows()
