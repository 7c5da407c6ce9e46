"""Score the model that this workspace adapts, if there is one, as it came."""

from dataclasses import replace
from pathlib import Path

from hgf.components.settings import read_section
from hgf.data.manifest import read_manifest
from hgf.data.schema import located
from hgf.data.store import read_json, write_json
from hgf.models.adapting import StartSettings
from hgf.workspace.stage import stage

PREPARED = Path("outputs/prepare")

with stage("start") as params:
    scores = {}
    if bundle := read_section(params, "start", StartSettings).bundle:
        from hgf.inference.scores_before_adapting import scores_before

        labels = {u.key: u.label for u in read_manifest(PREPARED / "test_labels.parquet")}
        rows = read_manifest(PREPARED / "manifest.parquet")
        rows = [replace(u, label=labels.get(u.key, u.label)) for u in rows]
        folder = Path(read_json(PREPARED / "media_folder.json"))
        scores = scores_before(Path(bundle), located(rows, folder))
    write_json(Path("outputs/start/summary.json"), {"scores": scores})
