"""GoEmotions (Demszky et al., 2020): Reddit comments, each a dialogue of its own.

A split is a file with no header: the words, label numbers with commas between them, and an id.
"""

from pathlib import Path

from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.reader import CorpusReader
from hgf.data.schema import SPLITS, Utterance
from hgf.errors import UserError
from hgf.files.text import MAX_CHARACTERS, clean_text, read_lines

NAMES = ("labels.txt", "emotions.txt")  # A label's name is on the line of its number.


class GoEmotions(CorpusReader):
    def read(self, root: Path) -> Corpus:
        named = next((root / name for name in NAMES if (root / name).is_file()), None)
        tables = {split: file for split in SPLITS if (file := root / f"{split}.tsv").is_file()}
        if not (named and tables):
            raise UserError(f"{root} must hold train.tsv, dev.tsv, test.tsv and {NAMES[1]}.")
        labels = {str(n): name.strip().lower() for n, name in enumerate(read_lines(named))}
        utterances: list[Utterance] = []
        findings = []
        for split, table in tables.items():
            rows = [(n, line) for n, line in enumerate(read_lines(table), start=1) if line.strip()]
            before = len(utterances)
            for number, line in rows:
                text, codes, name, *_ = *line.split("\t"), "", ""
                found = {labels.get(code.strip()) for code in codes.split(",")}
                if not all(found):
                    raise UserError(
                        f"{table}, line {number}: its second field must be numbers of the labels "
                        f"in {named.name}, after a tab."
                    )
                if len(text) > MAX_CHARACTERS:
                    raise UserError(
                        f"{table}, line {number}: past the limit of {MAX_CHARACTERS:,} characters."
                    )
                if text.startswith('"') and text.endswith('"'):  # Quoted, since it holds quotes
                    text = text[1:-1].replace('""', '"')
                if len(found) == 1:
                    name, label = name.strip() or str(number), found.pop()
                    utterances.append(Utterance(split, name, "0", name, clean_text(text), label))
            if several := len(rows) - (len(utterances) - before):
                message = f"{several:,} {split} comments have several labels, and are left out."
                findings.append(Finding("several_labels", None, message))
        return Corpus(root, utterances, findings, name="goemotions", knows_speakers=False)
