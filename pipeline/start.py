"""Score the model that this workspace adapts, if there is one, as it came."""

from pathlib import Path

from hgf.components.settings import read_section
from hgf.data.store import write_json
from hgf.models.adapting import StartSettings
from hgf.workspace import paths
from hgf.workspace.prepared import with_media, with_test_labels
from hgf.workspace.stage import stage

with stage("start") as params:
    summary = {}
    bundle = read_section(params, "start", StartSettings).bundle
    if bundle:
        from hgf.inference.scores_before_adapting import scores_before

        summary = scores_before(Path(bundle).expanduser(), with_media(with_test_labels()))
    write_json(paths.summary("start"), summary)
