"""What ELAN and Praat share: tiers of timed text, of which only some are speech."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from hgf.compute.progress import note
from hgf.data.turn import Turn
from hgf.files.text import printable
from hgf.transcripts.names import with_names
from hgf.transcripts.source import Source
from hgf.transcripts.words import turns_of_words


def _named(kinds: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{kinds})s?(?![^\W_])", re.IGNORECASE)


TEXT = _named("default|text|txt?|transcript|transcription|utterance|sentence|phrase|speech|ortho?")
WORDS = _named("word")
NOT_SPEECH = _named(
    "phone|phoneme|phon|syllable|tone|morph|gloss|pos|ref|ft|translation|note|comment|noise|"
    "gesture|gaze|emotion|label|event"
)
PAUSES = {"sil", "sp", "spn", "<sil>", "<eps>", "<p:>", "#", "_"}


@dataclass
class Tier:
    """A named row of timed text, and whose it is if the file says."""

    name: str
    participant: str = ""
    entries: list[Turn] = field(default_factory=list)

    @property
    def speaker(self) -> str:
        """`Ann`, of `Ann`, `Ann - words` or `tx@Ann`."""
        name = WORDS.sub("", TEXT.sub("", self.name.split("@")[-1])).strip(" -_")
        return self.participant or name


def turns_of_tiers(source: Source, tiers: Sequence[Tier]) -> list[Turn]:
    """The turns in the tiers that hold speech. A note names the other tiers."""
    filled = [tier for tier in tiers if tier.entries]
    chosen = _speech(filled)
    if left := [tier.name for tier in filled if all(tier is not other for other in chosen)]:
        read = ", ".join(tier.name for tier in chosen) or "no tier"
        note(printable(f"{source.path}: read {read} as speech, and left out {', '.join(left)}."))
    return with_names(source.limited(turn for tier in chosen for turn in _turns(tier)))


def _speech(tiers: Sequence[Tier]) -> list[Tier]:
    """One tier for each speaker: of whole turns if there is one, else of words."""
    likely = [tier for tier in tiers if not NOT_SPEECH.search(tier.name)]
    likely = [tier for tier in likely if tier.participant] or likely
    likely.sort(key=lambda tier: (bool(WORDS.search(tier.name)), not TEXT.search(tier.name)))
    best: dict[str, Tier] = {}
    for tier in likely:
        best.setdefault(tier.speaker, tier)
    if "" not in best:
        return list(best.values())
    # Beside a tier such as `words`, one whose entries are single tokens holds marks.
    named = [t for name, t in best.items() if name and any(" " in e.text for e in t.entries)]
    return named if named and WORDS.search(best[""].name) else [best[""], *named]


def _turns(tier: Tier) -> Iterator[Turn]:
    speaker = tier.speaker
    spoken = (replace(e, speaker=speaker) for e in tier.entries if e.text not in PAUSES)
    return turns_of_words(spoken) if WORDS.search(tier.name) else spoken
