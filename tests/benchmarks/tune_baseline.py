"""Searches the baseline's settings on the tuning seeds, one setting at a time, and prints them."""

from dataclasses import replace

import cv2

from tests.benchmarks.baseline import Baseline, Settings
from tests.support.scenes import tag_stage
from tests.support.scoring import Score

CHOICES = {
    "narrow": (1.5, 2.0, 3.0, 3.5, 4.0, 4.5, 5.0),
    "wide": (4.0, 5.0, 5.5, 6.5, 8.0, 10.0),
    "threshold": (0.05, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3, 0.4),
    "lowest": (0.4, 0.55, 0.7, 0.85, 0.95),
    "peak_window": (5, 7, 9, 13, 17, 21),
    "close_holes": (True, False),
    "merge": (0.25, 0.35, 0.5),
    "gate": (0.3, 0.4, 0.5, 0.6, 0.8),
    "patience": (4, 6, 10, 15, 22),
    "delay": (2, 3, 5, 7, 9),
    "process_noise": (0.01, 0.03, 0.1, 0.3, 1.0),
}


def main():
    cv2.setNumThreads(1)
    stages = [tag_stage(8, 0, seconds=12), tag_stage(20, 1, seconds=12)]
    scenes = [(stage.rig.cameras, list(stage.rounds())) for stage in stages]

    def merit(settings):
        if settings.delay >= settings.patience or settings.narrow >= settings.wide:
            return 0
        score = Score()
        for cameras, rounds in scenes:
            score.new_scene()
            baseline = Baseline(cameras, settings)
            for frames, people in rounds:
                score.add(people, baseline.update(frames))
        figures = score.figures()
        return figures["mota"] + figures["idf1"] / 2 - figures["switches"] / 1000

    best = Settings()
    for _ in range(2):
        for name, values in CHOICES.items():
            best = max((replace(best, **{name: value}) for value in values), key=merit)
        print(best, merit(best), flush=True)


if __name__ == "__main__":
    main()
