"""Pack the best seed's model with its extractors."""

from hgf.bundle.learnt import read_learnt
from hgf.bundle.packing import assemble, best_seed, write_bundle
from hgf.components.settings import read_section
from hgf.data.schema import MODALITIES
from hgf.data.store import read_json
from hgf.features.fitted import FittedExtractor
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("bundle") as params:
    seeds = read_section(params, "train", TrainSettings).seeds
    run = best_seed([read_json(paths.run(seed)) for seed in seeds])
    extractors: dict[str, FittedExtractor] = {}
    for modality in MODALITIES:
        if extractor := FittedExtractor.read(modality, paths.extractor(modality)):
            extractors[modality] = extractor
    bundle = assemble(
        StoredModel.read(paths.model(run["seed"])),
        run,
        extractors,
        GraphSet.read(paths.graphs("train")),
        GraphSet.read(paths.graphs("dev")),
        params,
        read_json(paths.SOURCE),
        read_learnt(paths.LEARNT)[0],
    )
    notes = paths.CARD_NOTES.read_text("utf-8-sig") if paths.CARD_NOTES.exists() else ""
    write_bundle(bundle, paths.BUNDLE, notes)
