"""What a reader returns."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from hgf.data.schema import Modality, Seconds, Utterance
from hgf.vectors import Vectors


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

    def digest(self) -> str:
        content = hashlib.sha256(repr((self.utterances, self.findings, self.counts)).encode())
        for vectors in self.features.values():
            for key, vector in vectors.by_key.items():
                content.update(key.encode() + vector.tobytes())
        return content.hexdigest()

    def has(self, utterance: Utterance, modality: Modality) -> bool:
        if self.features:
            return modality in self.features and utterance.key in self.features[modality].by_key
        sources = {"audio": utterance.audio, "text": utterance.text, "visual": utterance.video}
        return bool(sources[modality])
