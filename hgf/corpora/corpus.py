"""What a reader returns."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hgf.data.schema import Modality, Seconds, Split, Utterance
from hgf.vectors import Vectors

ANYWHERE = Path("/")  # Among a corpus's files, it says that the reader may have read any other.


@dataclass(frozen=True)
class Finding:
    kind: str
    utterance: str | None  # Its key, or None for the corpus as a whole
    message: str


@dataclass(frozen=True)
class Count:
    what: str
    found: int
    published: int


@dataclass(frozen=True)
class Corpus:
    folder: Path  # Relative media paths start here.
    utterances: list[Utterance]
    findings: list[Finding] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    name: str = ""  # "meld" or "iemocap", where it is one of them in any form
    features: dict[Modality, Vectors] = field(default_factory=dict)  # In place of extraction
    lengths: dict[str, Seconds] = field(default_factory=dict)  # Of readable clips, once screened
    files: list[Path] = field(default_factory=list)  # What the reader read outside its root
    chosen_splits: tuple[Split, ...] = ()  # Those that we held out, since it named none
    made_up: bool = False
    knows_speakers: bool = True  # A speaker's name is the same person in every dialogue.
    repeats: bool = False  # Some training dialogues are in it several times, on purpose.

    def resplit(self, utterances: Sequence[Utterance]) -> "Corpus":
        """With these in its utterances' places, one for one. Features and findings follow them."""
        pairs = zip(self.utterances, utterances, strict=True)
        keyed = self.features or any(finding.utterance for finding in self.findings)
        keys = {old.key: new.key for old, new in pairs} if keyed else {}
        features = {
            modality: Vectors(
                given.width,
                {keys[key]: vector for key, vector in given.by_key.items() if key in keys},
                {keys[key]: flags for key, flags in given.flags.items() if key in keys},
            )
            for modality, given in self.features.items()
        }
        findings = [
            replace(f, utterance=f.utterance and keys.get(f.utterance, f.utterance))
            for f in self.findings
        ]
        return replace(self, utterances=list(utterances), features=features, findings=findings)

    def digest(self) -> str:
        facts = self.utterances, self.findings, self.counts, self.made_up
        content = hashlib.sha256(repr(facts).encode())
        for vectors in self.features.values():
            for key, vector in vectors.by_key.items():
                content.update(key.encode() + vector.tobytes())
        return content.hexdigest()

    def has(self, utterance: Utterance, modality: Modality) -> bool:
        if self.features:
            return modality in self.features and utterance.key in self.features[modality].by_key
        sources = {"audio": utterance.audio, "text": utterance.text, "visual": utterance.video}
        return bool(sources[modality])
