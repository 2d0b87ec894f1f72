"""Tracking scores, by motmetrics."""

import motmetrics
import numpy as np

MATCH_RADIUS = 0.3


class Score:
    """Every frame counts, from the first, in which nobody can be confirmed yet."""

    def __init__(self):
        self._scenes = []

    def new_scene(self):
        self._scenes.append(motmetrics.MOTAccumulator(auto_id=True))

    def add(self, people, tracks):
        """Each track starts with its id, x and y."""
        places = np.array([track[1:3] for track in tracks]).reshape(-1, 2)
        squares = motmetrics.distances.norm2squared_matrix(
            people["position"], places, MATCH_RADIUS**2
        )
        self._scenes[-1].update(people["id"], [track[0] for track in tracks], squares)

    def figures(self):
        names = ["mota", "idf1", "num_switches", "motp", "num_misses", "num_false_positives"]
        table = motmetrics.metrics.create().compute_many(
            self._scenes, metrics=names, generate_overall=True
        )
        overall = table.loc["OVERALL"]
        return {
            "mota": float(overall["mota"]),
            "idf1": float(overall["idf1"]),
            "switches": int(overall["num_switches"]),
            "rms_cm": 100 * float(overall["motp"]) ** 0.5,
            "misses": int(overall["num_misses"]),
            "false": int(overall["num_false_positives"]),
        }
