"""Write the report."""

from hgf.compute.progress import note
from hgf.data.store import read_json
from hgf.reporting.report import write_report
from hgf.workspace import paths
from hgf.workspace.stage import stage

STAGES = ("prepare", "audio", "faces", "visual", "finetune", "graphs", "evaluate")

with stage("report"):
    write_report(
        paths.REPORTS,
        {name: read_json(paths.summary(name)) for name in STAGES},
        read_json(paths.SOURCE),
        read_json(paths.PRIVATE),
    )
    note(f"The report is in {paths.REPORTS / 'report.html'}")
