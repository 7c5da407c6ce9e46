import io

import pandas as pd
import pytest

from hgf.inference.pairing import find_jobs
from tests.inference.conversations import BUNDLE, TURNS, write_transcript
from tests.recordings import tone, write_wav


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
        for job in find_jobs([tmp_path])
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
