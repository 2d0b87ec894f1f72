"""The doctor's findings, in words and as JSON."""

from typing import Any

from appliance.diagnosis.doctor import Finding
from appliance.diagnosis.status import explained, verdict_of
from appliance.diagnosis.wording import counted, row

_MARKS = {"fine": "ok", "degraded": "WARN", "down": "FAIL"}
_INDENT = 18


def finding_text(name: str, finding: Finding) -> str:
    """Faults that differ only in their sensor or detail share one remedy."""
    lines = [finding.text]
    for code in dict.fromkeys(fault.code for fault in finding.faults):
        alike = [fault for fault in finding.faults if fault.code == code]
        sensors = ", ".join(fault.sensor for fault in alike if fault.sensor)
        lines.append(f"{code}{f' ({sensors})' if sensors else ''}: {alike[0].advice.cause}")
        lines += [f"  Seen: {seen}" for seen in dict.fromkeys(f.detail for f in alike) if seen]
        lines.append(f"  {alike[0].advice.remedy}")
    return row(f"{_MARKS[verdict_of(finding.faults)]:5}{name}", "\n".join(lines), _INDENT)


def findings_json(findings: dict[str, Finding]) -> dict[str, Any]:
    checks = {
        name: {"verdict": verdict_of(faults), "text": text, "faults": list(map(explained, faults))}
        for name, (text, faults) in findings.items()
    }
    every = [fault for finding in findings.values() for fault in finding.faults]
    return {"verdict": verdict_of(every), "checks": checks}


def summary_text(report: dict[str, Any]) -> str:
    troubled = sum(check["verdict"] != "fine" for check in report["checks"].values())
    checks = counted(len(report["checks"]), "check")
    return f"{report['verdict'].upper()}: {troubled or 'none'} of {checks} found a fault."
