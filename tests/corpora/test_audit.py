import numpy as np
import pytest

from hgf.corpora.audit import audit_corpus
from hgf.corpora.readers.table import read_table
from tests.recordings import tone, write_wav

TABLE = f"""dialogue,utterance,speaker,text,label,split,media,start,end
a,late_start,Ann,Hello there,joy,train,talk.wav,0,2
a,silent,Bo,Hello,joy,train,talk.wav,0,0.9
a,blip,Bo,Hi,joy,train,talk.wav,2,2.05
a,fast,Ann,{"word " * 20},joy,train,talk.wav,3,4
a,slow,Ann,Hm,joy,train,talk.wav,4,19
b,twice,ann,Hello,joy,dev,one.wav
b,twice,Cy,Hello,joy,dev,other.wav
c,copy,Di,Hello,awe,test,copy.wav
"""


def test_every_finding_names_its_row(tmp_path):
    write_wav(tmp_path / "talk.wav", np.concatenate([tone(level=0), tone(19)]))
    for name, pitch in (("one", 200), ("other", 300), ("copy", 200)):
        write_wav(tmp_path / f"{name}.wav", tone(pitch=pitch))
    (tmp_path / "utterances.csv").write_text(TABLE)
    result = audit_corpus(read_table(tmp_path))
    assert [(finding["kind"], finding["utterance"]) for finding in result["findings"]] == [
        ("audio_too_short", "train/a/blip"),
        ("audio_silent", "train/a/silent"),
        ("speech_too_fast", "train/a/fast"),
        ("speech_too_slow", "train/a/slow"),
        ("duplicate_id", "dev/b/twice"),
        ("label_not_in_train", None),
        ("shared_speakers", None),
        ("shared_media", None),
    ]
    assert result["findings"][-1]["message"] == "copy.wav = one.wav is used in dev and test."
    assert result["splits"]["train"]["hours"] == pytest.approx(18.95 / 3600, abs=1e-6)


def test_a_rare_label_is_named(tmp_path):
    rows = ["1,A,Hi,joy,train"] * 200 + ["1,A,Hi,jyo,train", "2,B,Hi,joy,dev"]
    rows += ["2,B,Hi,jyo,dev"]
    (tmp_path / "t.csv").write_text("\n".join(["dialogue,speaker,text,label,split", *rows]))
    [finding] = audit_corpus(read_table(tmp_path / "t.csv"))["findings"]
    assert finding["message"] == "'jyo' labels only 1 of 201 train rows."
