"""The appliance's health as a Prometheus text file, for node_exporter."""

import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, get_args

from prometheus_client import Metric, write_to_textfile
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from appliance.faults.table import Fault
from appliance.ipc.status import EXIT_STATUS, ProjectorStatus, Status
from appliance.model.scene import PauseCause, Phase

_VERSION = version("tagfloor")

_Samples = Mapping[Any, float]  # by a tuple of their labels' values


class MetricsFile:
    def __init__(self, path: Path, site: str | None = None) -> None:
        self.path, self._site = path, site
        self.faults: list[Fault] = []

    def write(self, status: Status) -> None:
        try:
            write_to_textfile(str(self.path), _Health(status, self._site))
            self.faults = []
        except OSError as error:
            self.faults = [Fault("metrics-unwritten", f"{self.path}: {error.strerror}")]


class _Health(Collector):
    """Counts only: nobody's place is in it. What is not known just now is left out."""

    def __init__(self, status: Status, site: str | None) -> None:
        self._status, self._site = status, site

    def collect(self) -> Iterator[Metric]:
        """The site's name is on every sample, so that any alert can say where it is."""
        for metric in self._metrics():
            if self._site:
                for sample in metric.samples:
                    sample.labels["site"] = self._site
            yield metric

    def _metrics(self) -> Iterator[Metric]:
        status = self._status
        yield from _verdict(status)
        if status["answered"]:
            yield from _box(status)
        if status["playing"]:
            yield from _play(status)
        if venue := status.get("venue"):
            yield from _projectors(venue["projectors"])


def _verdict(status: Status) -> Iterator[Metric]:
    yield _metric("info", "The software.", {(_VERSION,): 1}, ["version"])
    yield _metric("written_timestamp_seconds", "When this file was written.", time.time())
    yield _metric("engine_up", "Whether the engine answered.", status["answered"])
    yield _metric("verdict", "0 fine, 1 degraded, 2 down.", EXIT_STATUS[status["verdict"]])
    faults = {(one["code"], one["severity"], one["sensor"] or ""): 1 for one in status["faults"]}
    yield _metric("fault", "Each fault that holds.", faults, ["code", "severity", "device"])


def _box(status: Status) -> Iterator[Metric]:
    opening, free = status["opening"], status["disk"]["free_megabytes"]
    assert opening
    yield _metric("engine_running_seconds", "Since it started.", status["running_seconds"])
    yield _metric("open", "Whether the playground is open.", opening["is_open"])
    if opening["until"]:
        change = datetime.fromisoformat(opening["until"]).timestamp()
        yield _metric("next_change_timestamp_seconds", "When it next closes or opens.", change)
    yield _metric("players", "Players on the field.", status["players"])
    phase = status.get("phase", None if opening["is_open"] else "closed")
    phases = {(one,): one == phase for one in get_args(Phase)}
    yield _metric("phase", "1 for the phase that play is in.", phases, ["phase"])
    causes = {(one,): one == status.get("pause_cause") for one in get_args(PauseCause)}
    yield _metric("paused", "1 for the cause of a pause.", causes, ["cause"])
    if free is not None:
        yield _metric("disk_free_bytes", "Room for game logs.", free * 10**6)
    if display := status["display"]:
        yield _metric("display_frames_total", "Frames drawn.", display["frames"])


def _play(status: Status) -> Iterator[Metric]:
    yield _metric("tags_total", "Tags made.", status["tags"])
    yield _metric("ticks_total", "Ticks of play.", status["ticks"])
    yield _metric("ticks_late_total", "Ticks that ended late.", status["late"])
    yield _metric("ticks_missed_total", "Ticks that were skipped.", status["missed"])
    work = status["work"]["p99_ms"] / 1000
    yield _metric("tick_work_p99_seconds", "Work per tick, over the last minute.", work)
    sensors = {(name,): one for name, one in status["sensors"].items()}
    streaming = {name: one["state"] == "streaming" for name, one in sensors.items()}
    yield _metric("sensor_streaming", "Whether the camera streams.", streaming, ["sensor"])
    counters: list[tuple[str, Literal["received", "lost", "restarts"], str]] = [
        ("frames", "received", "Frames from the camera."),
        ("frames_lost", "lost", "Frames that were missing or unfit."),
        ("restarts", "restarts", "Restarts of its capture process."),
    ]
    for name, key, meaning in counters:
        counts = {labels: one[key] for labels, one in sensors.items()}
        yield _metric(f"sensor_{name}_total", meaning, counts, ["sensor"])


def _projectors(projectors: list[ProjectorStatus]) -> Iterator[Metric]:
    lit = {(one["name"],): one["power"] == "on" for one in projectors if one["power"]}
    yield _metric("projector_on", "Whether the projector is on.", lit, ["projector"])
    lamps = {
        (one["name"], str(number)): 3600 * hours
        for one in projectors
        for number, hours in enumerate(one["lamp_hours"], 1)
    }
    yield _metric("projector_lamp_seconds", "The lamp's use.", lamps, ["projector", "lamp"])


def _metric(
    name: str, meaning: str, values: float | _Samples, labels: Sequence[str] = ()
) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"tagfloor_{name}", meaning, labels=labels)
    for label_values, value in (values if isinstance(values, Mapping) else {(): values}).items():
        family.add_metric(label_values, value)
    return family
