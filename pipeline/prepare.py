"""Read the corpus into one manifest, and give each extractor just the part that it uses."""

from dataclasses import replace
from pathlib import Path

from hgf.components.settings import read_section
from hgf.compute.versions import versions
from hgf.corpora.audit import audit
from hgf.corpora.prepare import prepare, source_of
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.data.manifest import write_manifest
from hgf.data.schema import MODALITIES, SOURCES
from hgf.data.store import digest, file_digest, write_json
from hgf.features.views import fitting_view, view
from hgf.vectors import Vectors
from hgf.workspace.stage import stage, stamp_content

OUT = Path("outputs/prepare")


with stage("prepare") as params:
    settings = read_section(params, "corpus", CorpusSettings)
    sourceless = stamp_content("prepare")["sourceless"]
    corpus = prepare(read_corpus(settings), settings, sourceless)
    # Test labels go to a file of their own, which only `evaluate` reads.
    tested = (u for u in corpus.utterances if u.split == "test" and u.label)
    write_manifest(OUT / "test_labels.parquet", (u.only("label", "group") for u in tested))
    rows = [replace(u, label=None) if u.split == "test" else u for u in corpus.utterances]
    write_manifest(OUT / "manifest.parquet", rows)
    for modality, source in SOURCES.items():
        # Features that came with the corpus leave the extractors nothing to do but pass them on.
        raw = rows if modality in settings.modalities and not corpus.features else []
        write_manifest(OUT / f"{source}.parquet", view(raw, modality, modality not in sourceless))
        if modality == "text":
            known = fitting_view(raw, modality, modality not in sourceless)
            write_manifest(OUT / "finetune.parquet", known)
    for modality in MODALITIES:
        corpus.features.get(modality, Vectors(0)).write(OUT / f"given_{modality}.safetensors")
    write_json(OUT / "media_folder.json", corpus.folder.as_posix())
    write_json(OUT / "source.json", source_of(corpus, settings))
    given = [file_digest(OUT / f"given_{modality}.safetensors") for modality in corpus.features]
    summary = {
        "settings": {**READERS.listed, **settings.model_dump()},
        "versions": versions("hgf", "av"),
        "data_sha256": digest([repr(utterance) for utterance in corpus.utterances], given),
        "audit": audit(corpus),
    }
    write_json(OUT / "summary.json", summary)
