"""Write the report."""

from pathlib import Path

from hgf.compute.progress import note
from hgf.data.store import read_json
from hgf.reporting.report import write_report
from hgf.workspace.stage import stage

STAGES = ("prepare", "audio", "faces", "visual", "finetune", "graphs", "evaluate")
OUTPUTS, REPORTS = Path("outputs"), Path("reports")

with stage("report"):
    write_report(
        REPORTS,
        {name: read_json(OUTPUTS / name / "summary.json") for name in STAGES},
        read_json(OUTPUTS / "prepare/source.json"),
        read_json(OUTPUTS / "evaluate/private.json"),
    )
    note(f"The report is in {REPORTS / 'report.html'}")
