"""`logs summary` on a year of logs, and what keeping its totals costs the engine."""

import resource
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.storage.game_log.reader import TOTALS
from appliance.storage.game_log.usage import record_usage
from tests.support.doubles.processes import tagfloor
from tests.support.game_logs import written_game

COLUMNS = "What", "Processor time"

_DAYS, _GAMES_A_DAY, _ROWS = 365, 20, 1000
_KINDS = ["joined,on_field,1", *["tag,circles_touched,1"] * 18, "left,lost,1"]


def rows():
    events = "".join(f"{0.6 * n:.1f},{_KINDS[n % len(_KINDS)]},,\n" for n in range(_ROWS))
    with TemporaryDirectory() as folder:
        logs, games = Path(folder), _DAYS * _GAMES_A_DAY
        yield "`logs summary` on an empty folder", _summary(logs)
        for n in range(games):
            started = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=n / _GAMES_A_DAY)
            (written_game(logs, n + 1, started.isoformat(), events) / TOTALS).write_text("{}")
        yield f"The same on a year: {games} games of {_ROWS} events, never counted", _summary(logs)
        yield "The engine's first count of them", _recording(logs)
        yield "Each later one, every five minutes", _recording(logs)
        yield "`logs summary` after that", _summary(logs)


def _summary(logs):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    tagfloor("logs", "summary", "--logs", logs)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{sum(after[:2]) - sum(before[:2]):.2f} s"


def _recording(logs):
    start = time.process_time()
    record_usage(logs, "camera", date(2027, 12, 31), 300.0)
    return f"{time.process_time() - start:.2f} s"
