"""Digests by which a bundle knows the rows that it learnt from, but gives away no sentence.

A plain digest of a turn would confirm a guess at its words. So each turn is digested with a secret
key: its dialogue's, and again its corpus's. A key is stored only in locks, and a lock opens with
the exact words of two long turns. A copy of the data has such pairs, whatever its names and order,
and even with most rows gone. Someone who has only guesses has none.

A recording cannot be guessed, so its digest needs no key.
"""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hgf.data.schema import Dialogue, Utterance, group_dialogues
from hgf.data.store import read_arrays, write_arrays
from hgf.vectors import Vectors

DIGEST_BYTES = 5
KEY_BYTES = 8
LONG_TURN_BYTES = 20  # Shorter turns are said by everyone, and are easily guessed.
MOST_LOCKED_TURNS = 512
# Turns are put in the order of their hashes, and each is paired with this many that follow it.
DIALOGUE_PAIRS = 2
CORPUS_PAIRS = 16
PAIRS_TRIED = 32  # More, since new rows may have come between
NO_KEY = b""  # For the short turns of a corpus that has no two long ones
Given = Mapping[str, Vectors]  # Features that came with a corpus, and stand for its recordings


class Found(NamedTuple):
    """The keys of labelled rows."""

    learnt: set[str]
    same_words: set[str]  # Learnt from another recording, as where several actors read one script


@dataclass
class Learnt:
    """What one training learnt from: the labelled rows of train, and of dev, which chose it."""

    locks: dict[bytes, bytes] = field(default_factory=dict)  # Each masked key, by its pair's digest
    digests: set[bytes] = field(default_factory=set)
    has_recordings: bool = False

    @classmethod
    def of(cls, utterances: Sequence[Utterance], given: Given) -> "Learnt":
        """The digests of a prepared corpus. Its test split plays no part."""
        rows = [u for u in utterances if u.split != "test"]
        learnt = cls()
        for utterance in rows:
            if utterance.label:
                learnt.digests.update(_recordings(utterance, given))
        learnt.has_recordings = bool(learnt.digests)
        # A public part of a mix must not unlock a private one.
        for name in sorted({u.corpus for u in rows}):
            learnt._add_corpus(group_dialogues(u for u in rows if u.corpus == name))
        return learnt

    def find(self, rows: Sequence[Utterance], given: Given) -> Found:
        """Which of these rows were learnt. One whose clips are not hashed goes by its words."""
        learnt = set()
        same_words = self._find_words(rows)
        for utterance in (u for u in rows if u.label):
            recordings = _recordings(utterance, given) if self.has_recordings else set()
            if recordings & self.digests or (not recordings and utterance.key in same_words):
                learnt.add(utterance.key)
        return Found(learnt, same_words - learnt)

    def _add_corpus(self, dialogues: Sequence[Dialogue]) -> None:
        # Each turn's words, with the dialogues that have them. Copies of a dialogue count once.
        owners: dict[bytes, list[int]] = {}
        distinct = dict.fromkeys(frozenset(map(_words, dialogue)) for dialogue in dialogues)
        for number, said in enumerate(distinct):
            for words in said:
                owners.setdefault(words, []).append(number)
        # A greeting that opens every call must open no lock.
        unique = {words for words, numbers in owners.items() if len(numbers) == 1}

        labelled: set[bytes] = set()
        for dialogue in dialogues:
            counts = Counter(_words(u) for u in dialogue if u.label and u.text)
            labelled.update(counts)
            turns = set(map(_words, dialogue))
            pairs = list(_pairs(_longest(turns & unique), DIALOGUE_PAIRS))
            if pairs and counts:
                key = self._lock(b"dialogue", pairs, turns)
                for words, count in counts.items():
                    # Each short turn is counted, since the same "Yes." may be said again later.
                    repeats = range(1 if _is_long(words) else count)
                    self.digests.update(_digest(key, words, repeat) for repeat in repeats)

        locked = _longest(unique)
        pairs = list(_pairs(locked if len(locked) > 1 else _longest(owners), CORPUS_PAIRS))
        # Someone who knows one conversation must not unlock the rest.
        pairs = [pair for pair in pairs if owners[pair[0]] != owners[pair[1]]] or pairs
        key = self._lock(b"corpus", pairs, owners) if pairs else NO_KEY
        self.digests.update(_digest(key, words) for words in labelled if key or not _is_long(words))

    def _lock(
        self, scope: bytes, pairs: Sequence[tuple[bytes, bytes]], turns: Iterable[bytes]
    ) -> bytes:
        """Make a key from all of `turns`, and store it under each pair."""
        key = _hash(b"key", scope, *sorted(turns))[:KEY_BYTES]
        for pair in pairs:
            opener = _hash(scope, *pair)
            self.locks[opener[:DIGEST_BYTES]] = _masked(key, opener)
        return key

    def _unlock(self, scope: bytes, rows: Iterable[Utterance]) -> set[bytes]:
        """The keys that pairs of these rows open."""
        keys = set()
        for pair in _pairs(set(filter(_is_long, map(_words, rows))), PAIRS_TRIED):
            opener = _hash(scope, *pair)
            if lock := self.locks.get(opener[:DIGEST_BYTES]):
                keys.add(_masked(lock, opener))
        return keys

    def _find_words(self, rows: Sequence[Utterance]) -> set[str]:
        """The labelled rows whose words were learnt, and not just said again."""
        corpus_keys = {NO_KEY, *self._unlock(b"corpus", rows)}
        found: set[str] = set()
        for dialogue in group_dialogues(rows):
            turns = {u.key: _words(u) for u in dialogue if u.label and u.text}
            keys = self._unlock(b"dialogue", dialogue) if turns else set()
            if not keys:
                # A new dialogue shares a few stock phrases with the corpus, and an old one more.
                known = {row: w for row, w in turns.items() if self._count(corpus_keys, w)}
                if sum(map(len, known.values())) > sum(map(len, turns.values())) / 2:
                    found.update(known)
                continue
            met: Counter[bytes] = Counter()
            for row, words in turns.items():
                met[words] += 1
                if _is_long(words):
                    if self._count(keys | corpus_keys, words):
                        found.add(row)
                elif met[words] <= self._count(keys, words):
                    found.add(row)
        return found

    def _count(self, keys: Iterable[bytes], words: bytes) -> int:
        """How often these words were learnt under these keys."""
        count = 0
        for key in keys:
            repeat = 0
            while _digest(key, words, repeat) in self.digests:
                repeat += 1
            count += repeat
        return count


def write_learnt(path: Path, trainings: Sequence[Learnt]) -> None:
    """Write the digests of each training that led to a model. Sorting hides the rows' order."""
    arrays = {}
    for number, learnt in enumerate(trainings):
        locks = (digest + lock for digest, lock in learnt.locks.items())
        arrays[f"locks/{number}"] = _as_array(locks, DIGEST_BYTES + KEY_BYTES)
        arrays[f"digests/{number}"] = _as_array(learnt.digests, DIGEST_BYTES)
    write_arrays(path, "learnt", arrays, has_recordings=[one.has_recordings for one in trainings])


def read_learnt(path: Path) -> list[Learnt]:
    """What `write_learnt` wrote."""
    arrays, facts = read_arrays(path, "learnt")
    trainings = []
    for number, has_recordings in enumerate(facts["has_recordings"]):
        stored = map(bytes, arrays[f"locks/{number}"])
        locks = {lock[:DIGEST_BYTES]: lock[DIGEST_BYTES:] for lock in stored}
        trainings.append(
            Learnt(locks, set(map(bytes, arrays[f"digests/{number}"])), has_recordings)
        )
    return trainings


def _words(utterance: Utterance) -> bytes:
    """Its text without case, spaces or punctuation, which an export may change."""
    text = unicodedata.normalize("NFKC", utterance.text).casefold()
    return ("".join(c for c in text if unicodedata.category(c)[0] in "LMN") or text).encode()


def _recordings(utterance: Utterance, given: Given) -> set[bytes]:
    """A digest for each of its clips that has been hashed, or one for its given features."""
    found = set()
    for clip in (utterance.audio, utterance.video):
        if clip and clip.digest:
            place = f"{clip.digest} {clip.start or 0:.1f} {clip.end or 0:.1f} {clip.channel}"
            found.add(_digest(b"clip", place.encode()))
    vectors = [given[modality].by_key.get(utterance.key) for modality in sorted(given)]
    values = b"".join(vector.astype("<f4").tobytes() for vector in vectors if vector is not None)
    if values:
        found.add(_digest(b"features", values))
    return found


def _is_long(words: bytes) -> bool:
    return len(words) >= LONG_TURN_BYTES


def _longest(turns: Iterable[bytes]) -> list[bytes]:
    """The longer half of the long turns, or three. They are the hardest to guess."""
    long = sorted(filter(_is_long, turns), key=lambda words: (-len(words), words))
    return sorted(long[: max(3, len(long) // 2)], key=_hash)[:MOST_LOCKED_TURNS]


def _pairs(turns: Collection[bytes], reach: int) -> Iterator[tuple[bytes, bytes]]:
    ordered = sorted(turns, key=_hash)
    for place, first in enumerate(ordered, start=1):
        for second in ordered[place : place + reach]:
            yield first, second


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"\0".join(parts)).digest()


def _digest(key: bytes, content: bytes, repeat: int = 0) -> bytes:
    return _hash(key, content, b"%d" % repeat)[:DIGEST_BYTES]


def _masked(key: bytes, opener: bytes) -> bytes:
    """The key under a mask that only the opener gives. Masking it again takes the mask off."""
    return bytes(a ^ b for a, b in zip(key, opener[-KEY_BYTES:], strict=True))


def _as_array(values: Iterable[bytes], width: int) -> np.ndarray:
    return np.frombuffer(b"".join(sorted(values)), np.uint8).reshape(-1, width)
