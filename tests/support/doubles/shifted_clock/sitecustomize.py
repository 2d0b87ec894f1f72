"""On PYTHONPATH, this gives a process the monotonic clock of another computer."""

import os
import time

_offset, _drift = map(float, os.environ["SHIFTED_CLOCK"].split())
_true = time.monotonic
time.monotonic = lambda: _offset + (1 + _drift) * _true()
