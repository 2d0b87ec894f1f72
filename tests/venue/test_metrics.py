import gc
import re

from prometheus_client.parser import text_string_to_metric_families

from appliance.faults.table import Fault
from appliance.ipc.status import explained, read_status
from appliance.venue.metrics import MetricsFile
from tests.support.promtool import PROJECT, promtool


def test_the_rules_are_valid_and_each_fires_only_for_the_ill():
    promtool("check", "rules", "--lint-fatal", PROJECT / "deploy/alerts.yml")
    promtool("test", "rules", PROJECT / "tests/venue/alerts_test.yml")


def test_a_dead_engine_is_in_the_metrics(tmp_path):
    MetricsFile(path := tmp_path / "tagfloor.prom").write(read_status(tmp_path / "none"))
    text = path.read_text()
    assert re.search(r'(?m)^tagfloor_fault{code="engine-down",.*severity="down"} 1', text)
    assert "tagfloor_engine_up 0" in text
    promtool("check", "metrics", text=text)


def test_a_file_that_cannot_be_written_is_a_fault_that_passes(tmp_path):
    metrics, status = MetricsFile(tmp_path / "new/tagfloor.prom"), read_status(tmp_path / "none")
    metrics.write(status)
    assert [fault.code for fault in metrics.faults] == ["metrics-unwritten"]
    (tmp_path / "new").mkdir()
    metrics.write(status)
    assert not metrics.faults


def test_faults_that_have_passed_leave_nothing_behind(tmp_path):
    metrics, status = MetricsFile(tmp_path / "tagfloor.prom"), read_status(tmp_path / "none")
    objects = []
    for hundred in range(3):
        for number in range(100):
            fault = explained(Fault("sensor-absent", sensor=f"{hundred}-{number}"))
            metrics.write(status | {"faults": [fault]})
        gc.collect()
        objects.append(len(gc.get_objects()))
    assert objects[2] - objects[1] < 50
    assert re.findall(r'device="(.*?)"', metrics.path.read_text()) == ["2-99"]


def test_the_name_the_phase_and_the_cause_of_a_pause_are_in_the_metrics(tmp_path):
    name = 'Zaal "Ë" \\ 2'
    status = read_status(tmp_path / "none") | {
        "answered": True,
        "running_seconds": 5.0,
        "opening": {"is_open": True, "cause": "always", "until": None},
        "disk": {"logs": "games", "free_megabytes": None},
        "phase": "paused",
        "pause_cause": "crowded",
    }
    MetricsFile(path := tmp_path / "tagfloor.prom", name).write(status)
    promtool("check", "metrics", text=path.read_text())
    families = text_string_to_metric_families(path.read_text())
    samples = [sample for family in families for sample in family.samples]
    assert {sample.labels.pop("site") for sample in samples} == {name}
    states = [one.labels for one in samples if one.value and {"phase", "cause"} & set(one.labels)]
    assert states == [{"phase": "paused"}, {"cause": "crowded"}]
