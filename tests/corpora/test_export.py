import csv
import io
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from hgf.corpora.corpus import Corpus
from hgf.corpora.export import export_table
from hgf.corpora.readers.meld import read_meld
from hgf.corpora.readers.table import read_table
from hgf.data.schema import GENDERS, SPLITS, Clip, Utterance, group_dialogues
from hgf.files.cells import parse_label
from hgf.files.text import clean_text

AWKWARD = ["NA", "None", "007", "1e5", "=1+1", "'=x", "''-x", "@a", "+1", "- Hi", 'a "b", c; d\ne']
WORDS = (
    (st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
    .map(clean_text)
    .filter(bool)
)
PATHS = st.sampled_from(["/clips/a b.wav", "/clips/é,1.mp4"])
TIMES = st.lists(st.integers(0, 10**8).map(lambda ms: ms / 1000), min_size=2, max_size=2)
BOXES = st.none() | st.sampled_from([(0.5, 0.0, 0.5, 1.0), (1e-05, 0.25, 1 / 3, 0.125)])


@st.composite
def utterances(draw, splits=SPLITS):
    audio = video = None
    if draw(st.booleans()):
        path, times, channel = draw(PATHS), sorted(draw(TIMES)), draw(st.none() | st.integers(0, 5))
        own = Clip("/clips/own.wav", channel=channel)
        audio = own if draw(st.booleans()) else Clip(path, *times, channel)
        video = Clip(path, *times, None, draw(BOXES), draw(BOXES))
    return Utterance(
        draw(st.sampled_from(splits)),
        *(draw(WORDS) for _ in range(3)),
        text=draw(st.just("") | WORDS),
        label=draw(st.none() | WORDS.map(parse_label)),
        gender=draw(st.none() | st.sampled_from(GENDERS)),
        audio=audio,
        video=video,
        group=draw(st.sampled_from(["", "scripted"])),
    )


@settings(max_examples=100)
@given(st.lists(utterances(), max_size=5), utterances(["dev"]))
def test_export_then_read_returns_the_same_corpus(tmp_path_factory, rows, dev):
    rows = [u for dialogue in group_dialogues([*rows, dev]) for u in dialogue]
    text, path = export_table(Corpus(Path(), rows)), tmp_path_factory.getbasetemp() / "export.csv"
    path.write_bytes(text.encode())
    assert read_table(path).utterances == rows
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_melds_old_dev_file_exports_todays_text(hgf, real_data):
    def dev_text(folder):
        rows = csv.DictReader(io.StringIO(hgf("export", "meld", real_data / folder)))
        return [row["text"] for row in rows if row["split"] == "dev"]

    old = dev_text("meld-2019")
    assert (len(old), old[0]) == (1109, "Oh my God, he’s lost it. He’s totally lost it.")
    assert old == dev_text("meld")


def test_all_of_meld_reads_back(hgf, real_data, tmp_path):

    def words(corpus):
        return [(u.key, u.speaker, u.text, u.label, u.gender) for u in corpus.utterances]

    (tmp_path / "utterances.csv").write_bytes(hgf("export", "meld", real_data / "meld").encode())
    assert words(read_table(tmp_path)) == words(read_meld(real_data / "meld"))
