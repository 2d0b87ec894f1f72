"""The doctor's findings, in words and as JSON."""

from typing import Any

from appliance.diagnosis.doctor import Finding
from appliance.ipc.status import explained, verdict_of
from appliance.system.terminal import counted, row

_MARKS = {"fine": "ok", "degraded": "WARN", "down": "FAIL", "unjudged": "--"}
_INDENT = 18


def finding_text(name: str, finding: Finding) -> str:
    """Faults that differ only in their sensor or detail share one remedy."""
    lines, faults = [finding.text], finding.faults or ()
    for code in dict.fromkeys(fault.code for fault in faults):
        alike = [fault for fault in faults if fault.code == code]
        sensors = ", ".join(fault.sensor for fault in alike if fault.sensor)
        lines.append(f"{code}{f' ({sensors})' if sensors else ''}: {alike[0].advice.cause}")
        lines += [f"  Seen: {seen}" for seen in dict.fromkeys(f.detail for f in alike) if seen]
        lines.append(f"  {alike[0].advice.remedy}")
    mark = "note" if faults and finding.verdict == "fine" else _MARKS[finding.verdict]
    return row(f"{mark:5}{name}", "\n".join(lines), _INDENT)


def findings_json(findings: dict[str, Finding]) -> dict[str, Any]:
    checks = {
        name: {
            "verdict": one.verdict,
            "text": one.text,
            "faults": [explained(fault) for fault in one.faults or ()],
        }
        for name, one in findings.items()
    }
    every = [fault for finding in findings.values() for fault in finding.faults or ()]
    return {"verdict": verdict_of(every), "checks": checks}


def summary_text(report: dict[str, Any]) -> str:
    troubled = sum(check["verdict"] in ("degraded", "down") for check in report["checks"].values())
    checks = counted(len(report["checks"]), "check")
    return f"{report['verdict'].upper()}: {troubled or 'none'} of {checks} found a fault."
