import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.inference import batch
from hgf.inference.folder_contents import label_in_folder, list_folder
from hgf.inference.pairing import find_jobs
from hgf.inference.predictor import load
from tests.inference.conversations import BUNDLE, TURNS, write_transcript
from tests.recordings import tone, write_wav

FOLDERS = Path(__file__).with_name("folders")


def write(name, turns=TURNS):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return write_transcript(Path(name), turns)


def texts(turns):
    return [turn["text"] for turn in turns]


def column(path, name="text"):
    return pd.read_csv(path, keep_default_na=False)[name].tolist()


@pytest.fixture
def predict(hgf):
    return lambda *arguments: hgf("predict", *arguments, "--model", BUNDLE)


@pytest.fixture
def labelled(monkeypatch):
    """The names of the jobs that were labelled. One named in `faults` raises its fault instead."""

    class Labelled(list):
        def __init__(self):
            self.faults = {}

    def label_job(model, job, *others):
        if job.name in names.faults:
            raise names.faults.pop(job.name)
        names.append(job.name)
        return real(model, job, *others)

    names = Labelled()
    real = batch.label_job
    monkeypatch.setattr(batch, "label_job", label_job)
    return names


@pytest.fixture
def calls(tmp_path):
    for name, count in [("a", 1), ("may/b", 2)]:
        write_wav(tmp_path / f"calls/{name}.wav", tone(4))
        write_transcript(tmp_path / f"calls/{name}.vtt", TURNS[:count])
    return tmp_path / "calls"


def test_each_recording_finds_its_transcript_by_name(tmp_path):
    names = "a.MP4 a.txt a.srt a.rttm b.webm b.en-GB.vtt b.info.json c.wav c.mp4 c.mp4.json ._d.wav"
    for name in names.split():
        (tmp_path / name).touch()
    found = [
        (job.name, *(path and path.name for path in (job.transcript, job.rttm)))
        for job in find_jobs([tmp_path]).jobs
    ]
    assert found == [
        ("a", "a.srt", "a.rttm"),
        ("b", "b.en-GB.vtt", None),
        ("c.mp4", "c.mp4.json", None),
        ("c.wav", None, None),
    ]


def test_a_bad_file_stops_nothing_and_a_rerun_does_only_what_is_left(hgf, calls, tmp_path, capsys):
    (calls / "bad.mp4").write_bytes(bytes(100))
    command = "predict", "calls", "--model", BUNDLE, "-o", "calls"
    assert hgf(*command) == "error: 1 of 3 failed: bad."
    assert "bad.mp4 cannot be read" in capsys.readouterr().err
    results = [calls / "a.csv", calls / "may/b.csv"]
    assert [len(pd.read_csv(path)) for path in results] == [1, 2]
    (calls / "bad.mp4").unlink()
    write_transcript(calls / "may/b.vtt", TURNS[:1])
    finished = results[0].stat().st_mtime_ns
    assert hgf(*command) == ""
    assert (results[0].stat().st_mtime_ns, len(pd.read_csv(results[1]))) == (finished, 1)
    hgf(*command, "--language", "de")
    assert "other_language" in results[0].read_text()


def test_a_record_that_was_cut_short_loses_only_its_last_result(hgf, calls):
    command = "predict", "calls", "--model", BUNDLE, "-o", "results"
    hgf(*command)
    record = calls.with_name("results") / ".hgf-results"
    record.write_bytes(record.read_bytes()[:-9])
    results = [record.with_name("a.csv"), record.parent / "may/b.csv"]
    times = []
    for _ in range(3):
        times.append([path.stat().st_mtime_ns for path in results])
        assert hgf(*command) == ""
    assert times[0][0] == times[1][0]
    assert times[0][1] != times[1][1]
    assert times[1] == times[2]


def test_a_result_replaces_no_file_of_the_users(hgf, calls):
    before = (calls / "a.vtt").read_text()
    assert "2 of 2 failed" in hgf(
        "predict", calls, "--model", BUNDLE, "-o", calls, "--format", "vtt"
    )
    assert (calls / "a.vtt").read_text() == before


def test_one_table_names_each_rows_recording(hgf, calls):
    for pattern in ("*.wav", "*.vtt"):
        printed = hgf(
            "predict", *sorted(calls.rglob(pattern)), "--model", BUNDLE, "--format", "csv"
        )
        assert pd.read_csv(io.StringIO(printed))["recording"].tolist() == ["a", "may/b", "may/b"]


def test_every_file_is_in_a_job_or_is_left_out(tmp_path):
    names = (
        "talk.mp4 talk.de.vtt talk.en.vtt talk.info.json alone.srt stray.rttm notes.pdf "
        "~$alone.docx audio1234567890.m4a video1234567890.mp4 old.csv.old1"
    )
    for name in names.split():
        (tmp_path / name).touch()
    (tmp_path / "gone.wav").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    listing = find_jobs([tmp_path])
    read = {job.name: [path.name for path in job.files] for job in listing.jobs}
    assert read == {
        "alone": ["alone.srt"],
        "talk": ["talk.mp4", "talk.en.vtt"],
        "video1234567890": ["video1234567890.mp4"],
    }
    used = [path for job in listing.jobs for path in job.files]
    assert sorted([*used, *listing.left_out]) == sorted(tmp_path.iterdir())
    assert listing.left_out[tmp_path / "talk.de.vtt"] == "talk.mp4 is read with talk.en.vtt"
    in_german = find_jobs([tmp_path], options=ReadOptions(language="de"))
    assert in_german.jobs[1].transcript.name == "talk.de.vtt"


def test_zooms_files_are_one_meeting(predict):
    assert predict(FOLDERS / "zoom", "-o", "results") == ""
    [result] = Path("results").glob("*.csv")
    assert result.name == "GMT20240314-210200_Recording.csv"
    assert column(result, "speaker") == ["Mira Oxley", "Tobin Vale"]


def test_a_phones_recordings_are_all_read(predict):
    assert [job.name for job in find_jobs([FOLDERS / "phone"]).jobs] == ["monday", "tuesday"]
    for name in ("monday", "tuesday"):
        write(f"words/{name}.srt", TURNS[:2])
    predict(FOLDERS / "phone", "--transcript", "words", "-o", "all.csv")
    assert set(column("all.csv", "media")) == {"monday.gsm", "tuesday.opus"}


def test_what_is_left_out_is_named(predict, calls, capsys):
    write("calls/a.de.vtt")
    (calls / "bad.srt").write_text("?")  # So that the notes stay to be read
    predict("calls", "-o", "results")
    assert "Left out: calls/a.de.vtt (a.wav is read with a.vtt)." in capsys.readouterr().err


@pytest.mark.parametrize("february", ["feb", "jan"])
@pytest.mark.parametrize("record", ["kept", "of hgf 0.2", "deleted"])
def test_another_conversation_of_the_same_name_replaces_nothing(predict, february, record):
    write("jan/call.srt", TURNS[:3])
    predict("jan", "-o", "results")
    if record != "kept":
        Path("results/.hgf-results").unlink()
    if record == "of hgf 0.2":
        Path("results/.hgf-results").write_text("\n" + json.dumps({"call.csv": "9f" * 32}))
    write(f"{february}/call.srt", TURNS[3:])
    for _ in range(2):
        assert predict(february, "-o", "results") == ""
    assert {path.name: column(path) for path in Path("results").glob("call*")} == {
        "call.csv": texts(TURNS[:3]),
        f"call_{february}.csv": texts(TURNS[3:]),
    }


def test_two_folders_with_the_same_words_keep_a_result_each(predict):
    for month in ("jan", "feb"):
        write(f"{month}/call.srt")
        predict(month, "-o", "results")
    assert len(list(Path("results").glob("call*"))) == 2


def test_a_folder_that_was_renamed_keeps_its_results(predict):
    write("jan/call.srt")
    predict("jan", "-o", "results")
    Path("jan").rename("january")
    predict("january", "-o", "results")
    assert [path.name for path in Path("results").glob("call*")] == ["call.csv"]


def test_the_results_of_hgf_0_2_are_not_input_and_are_made_anew(predict):
    write("calls/a.srt")
    old = write("calls/results/a.vtt").read_text()
    Path("calls/results/.hgf-results").write_text("\n" + json.dumps({"a.vtt": "9f" * 32}))
    assert predict("calls", "-o", "calls/results", "--format", "vtt") == ""
    assert sorted(path.name for path in Path("calls/results").glob("[!.]*")) == [
        "a.vtt",
        "a.vtt.old1",
    ]
    assert Path("calls/results/a.vtt.old1").read_text() == old


@pytest.mark.parametrize(("out", "saved"), [("results", "results/a.csv"), ("all.csv", "all.csv")])
def test_what_was_typed_into_a_result_is_never_lost(predict, out, saved):
    write("calls/a.srt")
    predict("calls", "-o", out)
    by_hand = Path(saved).read_text().replace("gorgeous", "glorious")
    Path(saved).write_text(by_hand)
    predict("calls", "-o", out, "--language", "de")
    assert "other_language" in Path(saved).read_text()
    assert Path(f"{saved}.old1").read_text() == by_hand


@pytest.mark.parametrize(("out", "saved"), [("results", "results/a.csv"), ("all.csv", "all.csv")])
def test_a_persons_label_outlives_every_later_run(predict, out, saved):
    write("calls/a.srt", TURNS[:3])
    write("calls/b.srt", TURNS[3:])
    predict("calls", "-o", out)
    rows = pd.read_csv(saved, dtype=str)
    rows.loc[1, "label"] = "relief"
    rows.to_csv(saved, index=False)
    for language in ("de", "fr"):
        predict("calls", "-o", out, "--language", language)
        assert column(saved, "language")[0] == language
        assert column(saved, "label")[:3] == ["", "relief", ""]


def test_a_table_of_other_conversations_is_kept(predict):
    write("jan/call.srt", TURNS[:3])
    write("feb/call.srt", TURNS[3:])
    for month in ("jan", "feb"):
        predict(month, "-o", "all.csv")
    assert column("all.csv.old1") + column("all.csv") == texts(TURNS)


def test_a_table_is_labelled_again_when_its_clip_changes(predict, labelled, tmp_path):
    write_wav(tmp_path / "calls/clips/one.wav", tone(1))
    Path("calls/table.csv").write_text("speaker,text,media\nAnn,Hello there,clips/one.wav\n")
    predict("calls", "-o", "results")
    predict("calls", "-o", "results")
    assert labelled == ["table"]
    write_wav(tmp_path / "calls/clips/one.wav", tone(2))
    predict("calls", "-o", "results")
    assert labelled == ["table", "table"]


def test_earlier_results_are_read_only_when_they_are_asked_for(predict, calls):
    write("calls/alone.srt", TURNS[:1])
    predict("calls", "-o", "calls/results")
    predict("calls", "-o", "calls/all.csv")
    predict("calls/a.vtt", "-o", "calls/one.json")
    predict("calls", "-o", "again.csv")
    assert column("again.csv", "recording") == ["a", "alone", "may/b", "may/b"]

    predict("calls/results", "-o", "again.json")
    assert pd.read_json("again.json")["recording"].tolist() == column("again.csv", "recording")
    named = "calls/results/a.csv", "calls/results/alone.csv"
    assert predict(*named, "-o", "calls/results", "--language", "de") == ""
    assert sorted(map(str, Path("calls/results").glob("a*"))) == list(named)
    assert "other_language" in Path(named[0]).read_text()


def test_an_interrupted_table_keeps_its_work_and_goes_on(predict, labelled):
    for name in "abc":
        write(f"calls/{name}.srt", TURNS[:1])
    labelled.faults["c"] = KeyboardInterrupt()
    assert predict("calls", "-o", "all.csv") == 130
    assert column("all.csv", "recording") == ["a", "b"]
    predict("calls", "-o", "all.csv")
    assert column("all.csv", "recording") == labelled == ["a", "b", "c"]
    assert sorted(path.name for path in Path().iterdir()) == ["all.csv", "calls"]


def test_no_fault_in_one_file_ends_the_run(predict, labelled):
    for name in "abc":
        write(f"calls/{name}.srt", TURNS[:1])
    Path("calls/damaged.xlsx").write_bytes(b"PK\3\4 and no more")
    labelled.faults.update(a=RecursionError(), b=MemoryError())
    assert predict("calls", "-o", "all.csv") == "error: 3 of 4 failed: a, b, damaged."
    assert column("all.csv", "recording") == ["c"]


def test_a_folder_is_listed_with_its_results_and_no_link_leads_out(predict, calls, tmp_path):
    write("private/secret.srt")
    write_wav(tmp_path / "private/secret.wav", tone(1))
    (calls / "linked").symlink_to(tmp_path / "private")
    (calls / "a.srt").symlink_to(tmp_path / "private/secret.srt")
    (calls / "table.csv").write_text("text,media\nHello,../private/secret.wav\n")
    predict("private/secret.srt", "-o", "calls/orphan.json")

    model = load(BUNDLE)
    items, left_out = list_folder(calls)
    assert sorted(path.name for path in left_out) == ["a.srt", "linked", "table.csv"]
    label_in_folder(model, items[0].job, ReadOptions(), calls)
    assert [(item.name, item.result) for item in list_folder(calls)[0]] == [
        ("a", calls / "results/a.csv"),
        ("may/b", None),
        ("orphan.json", calls / "orphan.json"),
    ]
    shutil.rmtree(calls / "results")
    (calls / "results").symlink_to(tmp_path / "private")
    with pytest.raises(UserError, match="outside the folder"):
        label_in_folder(model, items[1].job, ReadOptions(), calls)
