"""Several corpora as one. A model trained on it takes its class shares from the first."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field, PositiveInt

from hgf.components.settings import Naming
from hgf.components.settings import Settings as BaseSettings
from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.reader import CorpusReader
from hgf.corpora.reading import read_kind
from hgf.corpora.sampling import sample
from hgf.data.schema import Split, located
from hgf.errors import UserError
from hgf.files.folders import walk


class Part(Naming):
    """Its other keys are its reader's settings."""

    kind: str
    root: str  # Absolute, or within corpus.root
    name: str = ""
    most: dict[Split, PositiveInt] = Field(default_factory=dict)  # Utterances, in whole dialogues
    repeat: int = Field(1, ge=1, le=20)  # How often an epoch holds each training dialogue


class Mix(CorpusReader):
    class Settings(BaseSettings):
        parts: list[Part] = Field(min_length=1)

    def read(self, root: Path) -> Corpus:
        names = [part.name or Path(part.root).stem for part in self.settings.parts]
        if len(set(names)) < len(names):
            raise UserError("Two of corpus.parts have the same name. Give each its own `name`.")
        mixed = Corpus(root, [], name="+".join(names))
        for name, part in zip(names, self.settings.parts, strict=True):
            mixed = _with_part(mixed, name, part)
        return mixed


def _with_part(mixed: Corpus, name: str, part: Part) -> Corpus:
    place = mixed.folder / Path(part.root).expanduser()
    corpus = read_kind(part.kind, place, part.own)
    if corpus.features:
        raise UserError(f"{place} holds features, which cannot be mixed with other corpora.")
    rows = located(sample(corpus.utterances, part.most), corpus.folder)
    utterances = [
        replace(u, dialogue=f"{name}:{u.dialogue}{'+' * copy}", group=name, corpus=name)
        for copy in range(part.repeat)
        for u in rows
        if u.split == "train" or not copy
    ]
    # A row has another key here, or is not in the sample, so its own key goes into the message.
    findings = [
        Finding(f.kind, None, ": ".join(filter(None, (name, f.utterance, f.message))))
        for f in corpus.findings
    ]
    inside = [folder / file for folder, files in walk(place) for file in files]
    return replace(
        mixed,
        utterances=mixed.utterances + utterances,
        findings=mixed.findings + findings,
        counts=mixed.counts + [replace(c, what=f"{name}, {c.what}") for c in corpus.counts],
        files=[*mixed.files, place, *inside, *corpus.files],
        made_up=mixed.made_up or corpus.made_up,
        knows_speakers=mixed.knows_speakers and corpus.knows_speakers,
        repeats=mixed.repeats or corpus.repeats or part.repeat > 1,
    )
