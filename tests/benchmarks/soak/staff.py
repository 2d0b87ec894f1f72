"""A teacher at the panel, who goes through every game and control."""

import itertools
import random
import threading
from collections import Counter
from functools import cache
from http.client import HTTPException
from typing import get_args

from appliance.model.modes import BUILT_IN
from appliance.site.display import Language
from tests.support.doubles.panel import ask


@cache
def headers_for(box):
    return {"Authorization": f"Bearer {box.pairings.add('token', 'teacher', None)}"}


class Teacher(threading.Thread):
    def __init__(self, box, seed, pace):
        """`pace` is the seconds between two orders."""
        super().__init__(daemon=True)
        self._box, self._rng, self._pace = box, random.Random(seed), pace
        self._headers = headers_for(box)
        self.answers, self.done = Counter(), threading.Event()

    def run(self):
        for kind, value in self._orders():
            if self.done.wait(self._pace):
                return
            order = {"kind": kind, "value": value}
            try:
                answer = ask(self._box.panel_port, "/api/commands", self._headers, order).status
            except (OSError, HTTPException):
                answer = "none"
            self.answers[answer] += 1

    def _orders(self):
        choice = self._rng.choice
        for mode in itertools.cycle([*BUILT_IN, None]):
            yield "round_seconds", choice([20, 30, 90])
            yield ("mode", mode) if mode else ("lesson", "20-minutes")
            yield "language", choice(get_args(Language))
            yield "volume", choice([0.0, 0.5, 1.0])
            yield "calm", choice([False, False, True])
            yield from [("pause", None), ("resume", None)] * (self._rng.random() < 0.2)
            yield from [("resume", None)] * 3 if mode else [("skip", None)] * 3 + [("stop", None)]
