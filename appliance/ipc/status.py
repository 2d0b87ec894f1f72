"""The appliance's health just now. Nothing is stored, so nothing can be stale."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from appliance.faults.table import Fault
from appliance.ipc.packets import STATUS, ask

EXIT_STATUS = {"fine": 0, "degraded": 1, "down": 2}

_ANSWER_SECONDS = 2.0
_WITHOUT_PLAY = {"playing": False, "ticks": 0, "players": 0, "display": None, "opening": None}

Status = dict[str, Any]


def read_status(socket: Path) -> Status:
    try:
        answer = ask(socket, STATUS, _ANSWER_SECONDS)
        faults = [Fault(**fault) for fault in answer.pop("faults")]
    except OSError as error:
        answer, faults = {}, [_silence(socket, error)]
    head = {"verdict": verdict_of(faults), "faults": [explained(fault) for fault in faults]}
    return {**head, "answered": bool(answer), **_WITHOUT_PLAY, **answer}


def verdict_of(faults: Iterable[Fault]) -> str:
    severities = {fault.severity for fault in faults}
    return next((one for one in ("down", "degraded") if one in severities), "fine")


def faults_of(status: Status) -> list[Fault]:
    return [
        Fault(one["code"], one["detail"], one["sensor"], is_survived=one["severity"] == "degraded")
        for one in status["faults"]
    ]


def _silence(socket: Path, error: OSError) -> Fault:
    if isinstance(error, PermissionError):
        return Fault("engine-denied", f"no access to {socket}")
    if isinstance(error, TimeoutError | BlockingIOError):
        return Fault("engine-stuck", f"no answer in {_ANSWER_SECONDS:g} s")
    return Fault("engine-down", f"nothing listens on {socket}")


def explained(fault: Fault) -> dict[str, Any]:
    return {
        "code": fault.code,
        "severity": fault.severity,
        "sensor": fault.sensor,
        "cause": fault.advice.cause,
        "detail": fault.detail,
        "remedy": fault.advice.remedy,
        "seconds": None if fault.since is None else round(time.monotonic() - fault.since, 1),
    }
