"""Pack the best seed's model with its extractors."""

from pathlib import Path

from hgf.bundle.packing import assemble, best_seed, write_bundle
from hgf.components.settings import read_section
from hgf.data.schema import MODALITIES
from hgf.data.store import read_json
from hgf.features.saved import Saved
from hgf.graphs.graphset import GraphSet
from hgf.models.adapting import StartSettings
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.workspace.stage import stage

OUTPUTS, NOTES = Path("outputs"), Path("card.md")

with stage("bundle") as params:
    seeds = read_section(params, "train", TrainSettings).seeds
    run = best_seed([read_json(OUTPUTS / f"train/seed-{seed}/summary.json") for seed in seeds])
    saved = (Saved.from_stage(m, OUTPUTS / ("finetune" if m == "text" else m)) for m in MODALITIES)
    source = read_json(OUTPUTS / "prepare/source.json")
    if start := read_section(params, "start", StartSettings).bundle:
        inherited = read_json(Path(start, "bundle.json"))["data"]  # Its data's terms carry over.
        source["earlier"] = [*inherited.pop("earlier", []), inherited]
    bundle = assemble(
        StoredModel.read(OUTPUTS / f"train/seed-{run['seed']}/model.safetensors"),
        run,
        {extractor.modality: extractor for extractor in saved if extractor},
        GraphSet.read(OUTPUTS / "graphs/train.safetensors"),
        GraphSet.read(OUTPUTS / "graphs/dev.safetensors"),
        read_json(OUTPUTS / "graphs/summary.json")["settings"]["window"],
        source,
    )
    write_bundle(bundle, Path("bundle"), NOTES.read_text("utf-8-sig") if NOTES.exists() else "")
