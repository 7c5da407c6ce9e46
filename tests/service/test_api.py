import base64
import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from hgf.cli.app import listen
from hgf.results.result import records
from hgf.service import limits
from hgf.service.app import make_app
from hgf.service.messages import Status
from hgf.service.wording import for_the_page
from hgf.service.work import Task
from tests.inference.conversations import MEDIA, TURNS, write_transcript
from tests.recordings import tone, write_wav
from tests.service.conftest import serving
from tests.workspaces import wait_until

WORDS = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in TURNS]
TEXT = {"transcript": ("a.txt", b"Ann: A secret word.\nBo: Yes.")}


def live(client, **options):
    return connect(f"ws://127.0.0.1:{client.base_url.port}/api/live", proxy=None, **options)


def finished(client, job):
    def status():
        found = client.get(f"/api/jobs/{job.json()['id']}").json()
        return found if found["state"] in ("done", "failed") else None

    return wait_until(status)


def test_twenty_clients_at_once_get_their_own_serial_answers(client, model):
    talks = [[*WORDS[n % 5 :], {"speaker": f"client {n}", "text": "Yes."}] for n in range(20)]

    def ask(number):
        if number % 2:
            return client.post("/api/predict", json={"turns": talks[number]}).json()["rows"][-1]
        with live(client) as session:
            return [
                session.send(json.dumps(t)) or json.loads(session.recv()) for t in talks[number]
            ][-1]

    with ThreadPoolExecutor(20) as clients:
        answers = list(clients.map(ask, range(20)))
    for talk, answer in zip(talks, answers, strict=True):
        assert answer == pytest.approx(records(model.predict(transcript=talk))[-1], abs=1e-5)


def test_a_job_gives_what_predict_gives_and_leaves_no_file(client, model, scratch, tmp_path):
    transcript = write_transcript(tmp_path / "a.srt")
    files = {
        "recording": ("../my call.mp4", MEDIA.read_bytes()),
        "transcript": ("a.srt", transcript.read_bytes()),
    }
    job = client.post("/api/jobs", files=files)
    assert (job.status_code, finished(client, job)["state"]) == (202, "done")
    wait_until(lambda: not scratch(), 60)
    place = f"/api/jobs/{job.json()['id']}"
    rows = pd.read_csv(io.StringIO(client.get(f"{place}/result?format=csv").text))
    expected = model.predict(MEDIA, transcript)
    assert rows.filter(like="p_").to_numpy() == pytest.approx(
        expected.filter(like="p_").to_numpy(), abs=1e-5
    )
    page = client.get(f"{place}/result?format=html").text
    assert '"my call.mp4"' in page and "hgf-upload" not in page
    assert client.delete(place).status_code == 204
    assert client.get(place).status_code == 404


@pytest.mark.parametrize(
    ("files", "data", "message"),
    [
        ({"transcript": ("a.csv", f"text,media\nHi,{MEDIA}")}, {}, "a.csv names media files"),
        (
            {
                "transcript": ("a.csv", f"text,audio_clip\nHi,{MEDIA}"),
                "recording": ("a.mp4", MEDIA.read_bytes()),
            },
            {},
            "a.csv names media files",
        ),
        (TEXT, {"speakers": "/etc/passwd"}, "speakers: String should match"),
        ({"recording": ("noise.mp4", bytes(900))}, {}, "noise.mp4 cannot be read"),
        ({"recording": ("a.mp4", b"")}, {}, "a.mp4 is empty"),
        ({"recording": ("a.mp4", b"\x89PNG and so on")}, {}, "a.mp4 is a picture"),
        ({"other": ("a.txt", b"Hi")}, {}, "Send a recording"),
    ],
)
def test_bad_input_and_paths_are_refused_in_words(client, scratch, files, data, message):
    response = client.post("/api/predict/files", files=files, data=data)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(message)
    wait_until(lambda: not scratch(), 60)


def test_a_recording_that_lacks_its_end_is_called_cut_off(client):
    files = {"recording": ("a.mp4", MEDIA.read_bytes()[:200])}
    assert "cut off" in client.post("/api/predict/files", files=files).json()["detail"]


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Give a transcript (--transcript).", "Give a transcript under Transcript."),
        ("If so, add --speakers tracks.", "If so, add “tracks” under Speakers."),
        ("Try --column 'text=What was said'", "Try “text=What was said” under Columns"),
    ],
)
def test_messages_name_the_pages_controls(message, reworded):
    assert for_the_page(message) == reworded


@pytest.mark.parametrize(
    "name", ["साक्षात्कार १.mp4", "Q&A #3: 50% [final]?.mp4", "x" * 200 + ".mp4"]
)
def test_a_result_names_its_recording_exactly(client, name):
    files = {"recording": (name, MEDIA.read_bytes()), "transcript": ("a.txt", b"Ann: Hi.")}
    [row] = client.post("/api/predict/files", files=files).json()["rows"]
    assert (row["media_folder"], row["media"]) == (".", name)


def test_a_turn_with_no_words_has_its_row(client):
    turns = [WORDS[0], {"text": ""}, WORDS[1]]
    rows = client.post("/api/predict", json={"turns": turns}).json()["rows"]
    assert [row["text"] for row in rows] == [turn["text"] for turn in turns]


def test_a_long_job_holds_up_no_short_one_and_stops_when_told(client, endless):
    with_sound = {"recording": ("a.mp4", MEDIA.read_bytes())}
    long_text = {"transcript": ("a.txt", b"Ann: A secret word.")}
    jobs = [client.post("/api/jobs", files=long_text | more) for more in ({}, with_sound)]
    wait_until(lambda: len(endless) == 2)
    for more in ({}, with_sound):
        short = {"transcript": ("b.txt", b"Ann: Hi.")} | more
        assert client.post("/api/predict/files", files=short).json()["rows"]
    assert len(endless) == 2
    for job in jobs:
        client.delete(f"/api/jobs/{job.json()['id']}")
    wait_until(lambda: not endless, 60)


def test_a_note_on_a_first_download_shows_only_while_it_is_awaited():
    task = Task(notes=["Fetching it. This is done once.", "No sound."])
    assert Status.of(task, "", "").notes == task.notes[:1]
    task.future.set_result(None)
    assert Status.of(task, "", "").notes == task.notes[1:]


def test_an_edited_result_never_expires_and_takes_no_stale_save_or_new_path(client, monkeypatch):
    edited, unedited = (finished(client, client.post("/api/jobs", files=TEXT)) for _ in range(2))
    place = f"/api/results/{edited['id']}"
    opened = client.get(place).json()
    rows = [row | {"label": "joy", "checked": "yes"} for row in opened["rows"]]
    with_path = [row | {"media": str(MEDIA)} for row in rows]
    for sent, status in ((with_path, 422), (rows, 200), (rows, 409)):
        saving = client.put(place, json={"revision": opened["revision"], "rows": sent})
        assert saving.status_code == status
    monkeypatch.setattr(limits, "RESULT_KEPT", 0)
    wait_until(lambda: client.get(f"/api/jobs/{unedited['id']}").status_code == 404, 60)
    assert client.get(place).json()["rows"] == rows


def test_json_turns_name_no_media(client):
    turn = {"text": "Hi", "media": str(MEDIA)}
    assert client.post("/api/predict", json={"turns": [turn]}).status_code == 422


def test_a_full_queue_is_refused_until_there_is_room(client, endless, scratch, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE", 3)
    *jobs, refused = (client.post("/api/jobs", files=TEXT) for _ in range(4))
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    wait_until(lambda: len(endless) == 3)
    for job in jobs:
        client.delete(f"/api/jobs/{job.json()['id']}")
    wait_until(lambda: not (endless or scratch()), 60)
    assert client.post("/api/jobs", files=TEXT).status_code == 202


def test_a_client_that_goes_away_leaves_no_file_or_work(client, endless, scratch, monkeypatch):
    request = client.build_request("POST", "/api/predict/files", files=TEXT)
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as caller:
        caller.sendall(
            f"POST /api/predict/files HTTP/1.1\r\n{headers}\r\n".encode() + request.read()
        )
        wait_until(lambda: endless and scratch(), 60)
    wait_until(lambda: not (endless or scratch()), 60)

    client.post("/api/jobs", files=TEXT)
    wait_until(lambda: endless, 60)
    monkeypatch.setattr(limits, "UNWATCHED", 0)
    wait_until(lambda: not (endless or scratch()), 60)


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(client, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 50)
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 50)
    assert client.post("/api/jobs", files=TEXT).status_code == 413
    assert client.post("/api/predict", content=iter([b" " * 40] * 2)).status_code == 413


def test_a_live_session_takes_media_survives_a_bad_turn_and_is_counted(
    client, monkeypatch, tmp_path
):
    monkeypatch.setattr(limits, "SESSIONS", 1)
    sound = base64.b64encode(write_wav(tmp_path / "a.wav", tone()).read_bytes()).decode()
    with live(client) as session:
        session.send("{}")
        assert "neither words nor media" in json.loads(session.recv())["error"]
        session.send(json.dumps({"text": "Hi.", "media": sound}))
        assert json.loads(session.recv())["vote_audio"]
        with live(client) as second, pytest.raises(ConnectionClosed, match="1013"):
            second.recv()


def test_other_origins_and_hosts_are_refused(client):
    for headers in ({"Origin": "http://example.org"}, {"Host": "example.org"}):
        assert (
            client.post("/api/predict", json={"turns": WORDS}, headers=headers).status_code == 403
        )
    with pytest.raises(InvalidStatus):
        live(client, origin="http://example.org")


def test_with_a_token_any_host_answers_but_only_to_its_holder(model):
    with serving(make_app(model, "", "secret")) as client:
        named = {"Host": "example.org"}
        for given, status in (("", 401), ("Bearer wrong", 401), ("bearer secret", 200)):
            headers = named | {"Authorization": given}
            assert client.get("/api/model", headers=headers).status_code == status
        with pytest.raises(InvalidStatus):
            live(client)
        assert client.post("/api/predict?token=secret", json={"turns": WORDS}).json()["rows"]
        assert client.get("/?token=secret", follow_redirects=True).status_code == 200
        assert client.get("/api/model", headers={"Origin": "http://example.org"}).status_code == 403


def test_no_log_holds_words_even_when_we_fail(client, app, monkeypatch, capfd, caplog):
    assert client.post("/api/predict/files", files=TEXT).json()["notes"]

    def fail(given, memory):
        raise KeyError(given[0].text)

    monkeypatch.setattr(app.state.service.model, "describe", fail)
    assert client.post("/api/predict/files", files=TEXT).status_code == 500
    log = "".join(capfd.readouterr()) + caplog.text
    assert "KeyError" in log and "secret" not in log


def test_answers_are_sent_without_delay():
    with listen("127.0.0.1", 0) as server, socket.create_connection(server.getsockname()):
        connection, _ = server.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
