"""IEMOCAP (Busso et al., 2008): 151 dialogues by five pairs of actors, one pair to a session.

Labels, words and video come by dialogue, and sound by turn. docs/corpora.md has the layout.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from hgf.components.settings import Settings as BaseSettings
from hgf.corpora.corpus import Corpus, Count, Finding
from hgf.corpora.reader import CorpusReader
from hgf.data.schema import Clip, Seconds, Split, Utterance
from hgf.errors import UserError
from hgf.files.cells import parse_gender
from hgf.files.folders import walk
from hgf.files.text import clean_text, read_lines

SIX = {
    "hap": "happy", "sad": "sad", "neu": "neutral",
    "ang": "angry", "exc": "excited", "fru": "frustrated",
}  # fmt: skip
# No category won, but two or more ratings name Happiness first. The literature counts it as happy.
NEARLY_HAPPY = "xxx-hap"
LABEL_SETS = {
    "six": SIX | {NEARLY_HAPPY: "happy"},
    "six-strict": SIX,
    "four": {"hap": "happy", "exc": "happy", "sad": "sad", "neu": "neutral", "ang": "angry"},
}
PUBLISHED_KEPT = {"six": (7433, 1623), "six-strict": (7380, 1622), "four": (5531, 1241)}
PUBLISHED_DIALOGUES = 151
PUBLISHED_TURNS = 10_039
DEV_DIALOGUES = 12
LEFT = (0.0, 0.0, 0.5, 1.0)
RIGHT = (0.5, 0.0, 0.5, 1.0)

DIALOGUE = re.compile(r"Ses0([1-5])([FM])_\w+")
VERDICT = re.compile(r"\[(\d+\.?\d*)\s*-\s*(\d+\.?\d*)\]\s+(\w+_[FM]\d+)\s+(\w+)\s")
HAPPY_RATING = re.compile(r"C-\w+:\s*Happiness")
SPOKEN = re.compile(r"(\w+)\s+\[[^\]]*\]:(.*)")


@dataclass
class Turn:
    start: Seconds
    end: Seconds
    code: str
    happy_ratings: int = 0


class Iemocap(CorpusReader):
    class Settings(BaseSettings):
        labels: Literal["six", "six-strict", "four"] | None = None
        test_session: int = Field(5, ge=1, le=5)

    def read(self, root: Path) -> Corpus:
        return read_iemocap(root, self.settings.labels or "six", self.settings.test_session)


def read_iemocap(root: Path, labels: str = "six", test_session: int = 5) -> Corpus:
    """Read the release that is unpacked anywhere under `root`.

    Args:
        root: The folder to search.
        labels: One of `LABEL_SETS`. Turns with any other label are left out.
        test_session: The session, from 1 to 5, that is the test split.
    """
    names = LABEL_SETS[labels]
    evaluations = _find_evaluations(root)
    splits = split_by_session(evaluations, test_session)
    utterances = []
    findings = []
    turn_count = 0
    for dialogue, path in evaluations.items():
        session = path.parents[2].relative_to(root).as_posix()
        turns = _read_turns(path)
        words = _read_words(root / session / f"dialog/transcriptions/{dialogue}.txt")
        turn_count += len(turns)
        for name in _in_spoken_order(turns, words):
            turn = turns[name]
            actor = name.rpartition("_")[2][0]
            if turn.code not in names:
                continue
            # The actor whose letter is in the dialogue's name sits on the left.
            side = LEFT if actor == dialogue[5] else RIGHT
            video = Path(session, f"dialog/avi/DivX/{dialogue}.avi").as_posix()
            utterance = Utterance(
                split=splits[dialogue],
                dialogue=dialogue,
                id=name,
                speaker=dialogue[:5] + actor,
                text=words.get(name, ""),
                label=names[turn.code],
                gender=parse_gender(actor),
                audio=Clip(Path(session, f"sentences/wav/{dialogue}/{name}.wav").as_posix()),
                video=Clip(video, turn.start, turn.end, region=side),
                group=scenario(dialogue),
            )
            utterances.append(utterance)
            if name not in words:
                message = f"{name} is not in its transcription; it is placed by its start time."
                findings.append(Finding("turn_not_transcribed", utterance.key, message))
    in_last_session = sum(u.dialogue.startswith("Ses05") for u in utterances)
    counts = [
        Count("dialogues", len(evaluations), PUBLISHED_DIALOGUES),
        Count("turns", turn_count, PUBLISHED_TURNS),
        Count(f"turns in the '{labels}' set", len(utterances), PUBLISHED_KEPT[labels][0]),
        Count("of those, in session 5", in_last_session, PUBLISHED_KEPT[labels][1]),
    ]
    return Corpus(root, utterances, findings, counts, "iemocap")


def split_by_session(dialogues: Iterable[str], test_session: int) -> dict[str, Split]:
    """The split of each of `dialogues`, by its name.

    Dev is the end of the session before `test_session`: 12 dialogues, or half of a small session.
    """
    sessions = {name: int(name[4]) for name in sorted(dialogues)}
    dev_session = 5 if test_session == 1 else test_session - 1
    before = [name for name, session in sessions.items() if session == dev_session]
    count = DEV_DIALOGUES if len(before) > DEV_DIALOGUES else (len(before) + 1) // 2
    dev = before[len(before) - count :]
    splits: dict[str, Split] = {}
    for name, session in sessions.items():
        if session == test_session:
            splits[name] = "test"
        else:
            splits[name] = "dev" if name in dev else "train"
    return splits


def scenario(dialogue: str) -> str:
    """The group in which a dialogue is scored. Scripts recur, so training has seen their words."""
    return "scripted" if "_script" in dialogue else "improvised"


def _find_evaluations(root: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for folder, names in walk(root):
        if folder.relative_to(root).parts[-2:] == ("dialog", "EmoEvaluation"):
            for name in names:
                path = folder / name
                if name.endswith(".txt") and DIALOGUE.fullmatch(path.stem):
                    found.setdefault(path.stem, path)
    if not found:
        raise UserError(f"{root} holds no Session*/dialog/EmoEvaluation/*.txt, at any depth.")
    return dict(sorted(found.items()))


def _read_turns(path: Path) -> dict[str, Turn]:
    turns: dict[str, Turn] = {}
    turn = None
    for number, line in enumerate(read_lines(path), start=1):
        verdict = VERDICT.match(line)
        if verdict:
            start, end, name, code = verdict.groups()
            turn = Turn(float(start), float(end), code)
            turns[name] = turn
        elif line.startswith("["):
            raise UserError(
                f"{path}, line {number}: expected [START - END] TURN EMOTION [V, A, D]."
            )
        elif turn and HAPPY_RATING.match(line):
            turn.happy_ratings += 1
            if turn.code == "xxx" and turn.happy_ratings >= 2:
                turn.code = NEARLY_HAPPY
    return turns


def _read_words(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise UserError(f"{path} is absent, and it gives the order of turns. Unpack the rest.")
    try:
        lines = filter(None, map(SPOKEN.match, read_lines(path)))
        return {line[1]: clean_text(line[2]) for line in lines}
    except ValueError as error:
        raise UserError(f"{path} has an overlong line. {error}") from error


def _in_spoken_order(turns: Mapping[str, Turn], words: Mapping[str, str]) -> list[str]:
    """The transcription's order, as in the literature. Where turns overlap, times give another."""
    order = [name for name in words if name in turns]
    untranscribed = [name for name in turns if name not in words]
    for name in untranscribed:
        later = (n for n, other in enumerate(order) if turns[other].start > turns[name].start)
        order.insert(next(later, len(order)), name)
    return order
