"""Write the report."""

from pathlib import Path

from hgf.compute.progress import note
from hgf.data.store import read_json, write_text
from hgf.reporting.report import render_report
from hgf.workspace.stage import stage

STAGES = ("prepare", "audio", "faces", "visual", "finetune", "graphs", "evaluate")
REPORT = Path("reports/report.html")

with stage("report"):
    summaries = {name: read_json(Path("outputs", name, "summary.json")) for name in STAGES}
    write_text(REPORT, render_report(summaries))
    note(f"The report is in {REPORT}")
