"""Read the corpus into one manifest, and give each extractor just the part that it uses."""

from dataclasses import replace

from hgf.bundle.learnt import Learnt, write_learnt
from hgf.components.settings import read_section
from hgf.compute.versions import versions
from hgf.conversation.language import languages_in
from hgf.corpora.audit import audit
from hgf.corpora.prepare import prepare, source_of
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.data.manifest import write_manifest
from hgf.data.schema import MODALITIES
from hgf.data.store import digest, file_digest, write_json
from hgf.features.fitted import fitting_view, view
from hgf.features.registry import sourceless
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("prepare") as params:
    settings = read_section(params, "corpus", CorpusSettings)
    unread = sourceless(params)
    corpus = prepare(read_corpus(settings), settings, unread)
    # Test labels go to a file of their own, which only the stages that score read.
    tested = (u for u in corpus.utterances if u.split == "test" and u.label)
    write_manifest(paths.TEST_LABELS, (u.only("label", "group") for u in tested))
    rows = [replace(u, label=None) if u.split == "test" else u for u in corpus.utterances]
    write_manifest(paths.MANIFEST, rows)
    for modality in MODALITIES:
        # Features that came with the corpus leave the extractors nothing to do but pass them on.
        raw = rows if modality in settings.modalities and not corpus.features else []
        needs_source = modality not in unread
        write_manifest(paths.utterances(modality), view(raw, modality, needs_source))
        if modality == "text":
            write_manifest(paths.TEXT_TO_FIT, fitting_view(raw, modality, needs_source))
        corpus.features.get(modality, Vectors(0)).write(paths.given_features(modality))
    write_learnt(paths.LEARNT, [Learnt.of(rows, {str(m): v for m, v in corpus.features.items()})])
    write_json(paths.MEDIA_FOLDER, corpus.folder.as_posix())
    write_json(paths.SOURCE, source_of(corpus, settings) | {"languages": languages_in(rows)})
    given = [file_digest(paths.given_features(modality)) for modality in corpus.features]
    summary = {
        "settings": {**READERS.listed, **settings.model_dump()},
        "versions": versions("hgf", "av"),
        "data_sha256": digest([repr(utterance) for utterance in corpus.utterances], given),
        "audit": audit(corpus),
    }
    write_json(paths.summary("prepare"), summary)
