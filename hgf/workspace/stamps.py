"""What makes a stage stale, beyond the outputs and parameters that dvc.yaml lists for it.

Each stage depends on its stamp, which holds digests of the code that it reaches and of the files
that it reads. A stamp holds no path, so it is the same in any install and any clone. It only says
what is stale: no stage takes its inputs from it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hgf.components.settings import read_section
from hgf.corpora.settings import CorpusSettings
from hgf.data.store import digest
from hgf.features.registry import EXTRACTORS, needs_face_crops, sourceless
from hgf.files.digests import digest_of_paths, files_under
from hgf.models.adapting import StartSettings
from hgf.staleness.fingerprints import fingerprints
from hgf.staleness.sources import Source
from hgf.workspace import paths
from hgf.workspace.parameters import KINDS

# Each stage, and the section that names the component which it runs or packs, if there is one
STAGES = {
    "prepare": "corpus",
    "audio": "audio",
    "faces": None,
    "visual": "visual",
    "finetune": "text",
    "text": "text",
    "graphs": None,
    "start": None,
    "train": "model",
    "evaluate": "model",
    "bundle": "model",
    "report": None,
}
ADAPTING = ("graphs", "start", "train", "bundle")  # The stages that read start.bundle
BOOKKEEPING = "hgf.workspace"  # It runs around every stage, and shapes no result.


@dataclass
class Stamp:
    content: dict[str, Any] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # All that went into it

    def add_code(self, key: str, source: Source) -> None:
        self.content[key] = source.digest(leaving_out=BOOKKEEPING)
        self.files += source.reached(leaving_out=BOOKKEEPING).values()
        self.add_files(f"{key} files", _not_outputs(source.named_files(leaving_out=BOOKKEEPING)))

    def add_files(self, key: str, places: list[Path]) -> None:
        self.content[key] = digest_of_paths(places)
        for place in places:
            self.files += files_under(place) or [place]

    def add_corpus(self, settings: CorpusSettings) -> None:
        """Only its reader knows which files make a corpus, so the stamp holds what it reads."""
        from hgf.corpora.reading import read_corpus

        corpus = read_corpus(settings)
        names = []
        if {"audio", "visual"} & set(settings.modalities):
            for utterance in corpus.utterances:
                names += [clip.path for clip in (utterance.audio, utterance.video) if clip]
        media = fingerprints(corpus.folder, names)
        self.content["corpus"] = digest(corpus.digest(), media)
        self.files += [Path(settings.root), *corpus.files]
        self.files += [corpus.folder / name for name in media]


def stamp_of(stage: str, params: Mapping[str, Any]) -> Stamp:
    """The stamp that this stage has now."""
    stamp = Stamp()
    stamp.add_code("stage", Source.of_file("The stage", f"pipeline/{stage}.py", Path()))
    if section := STAGES[stage]:
        component = KINDS[section].choose(params)
        stamp.add_code("component", component.source)
        if stage != "prepare":  # What a reader makes of its files is stamped below.
            stamp.add_files("files", component.files_read())
    if stage in ADAPTING:
        start = read_section(params, "start", StartSettings)
        stamp.add_files("start", [start.file("bundle.json")] if start.bundle else [])
    if stage == "prepare":
        stamp.content["sourceless"] = sourceless(params)
        stamp.add_corpus(read_section(params, "corpus", CorpusSettings))
    elif stage == "faces":
        stamp.content["wanted"] = needs_face_crops(params)
    elif stage == "bundle":
        stamp.add_files("notes", [paths.CARD_NOTES] if paths.CARD_NOTES.exists() else [])
        for modality, kind in EXTRACTORS.items():
            stamp.add_files(f"{modality} data", _not_outputs(kind.choose(params).data_files))
    return stamp


def _not_outputs(files: list[Path]) -> list[Path]:
    made = {paths.OUTPUTS.absolute(), paths.REPORTS.absolute()}
    return [file for file in files if made.isdisjoint(file.parents)]
