"""Tiny corpora in the layouts of real releases. Their words and features are invented."""

import pickle

import numpy as np

from tests.recordings import tone, write_media, write_wav

DIALOGUES = [
    "Ses01F_impro01", "Ses02M_script01_1", "Ses03M_impro05a", "Ses04F_impro02",
    "Ses04M_script02_2", "Ses05F_impro03", "Ses05M_script01_1b",
]  # fmt: skip
# In the transcription's order: turn, start, end, verdict, each category rating, words
TURNS = [
    ("F000", 0.2, 1.0, "neu", ["Neutral;"], "The kettle is on."),
    ("M000", 1.5, 2.2, "ang", ["Anger;"], "You hid my boots!"),
    ("F001", 1.2, 2.0, "exc", ["Excited; Happiness;"], "[LAUGHTER]"),
    ("M001", 2.3, 3.0, "xxx", ["Happiness;", "Neutral;", "Happiness; Excited;"], "Nice boots."),
    ("F002", 3.0, 3.6, "xxx", ["Happiness;", "Excited; Happiness;"], "They are mine."),
    ("M002", 3.6, 4.2, "sur", ["Happiness;", "Happiness;"], "Are they?"),
    ("F003", 4.2, 4.9, "fru", ["Frustration;"], "Not this again."),
]


def write_iemocap(root, left, right):
    """`left` and `right` are the two halves of every frame."""
    for number, dialogue in enumerate(DIALOGUES):
        session = root / f"IEMOCAP_full_release/Session{dialogue[4]}"
        verdicts, words = ["% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]\n"], []
        for turn, start, end, _, _, text in TURNS:
            words.append(f"{dialogue}_{turn} [{start:08.4f}-{end:08.4f}]: {text}")
            sound = tone(end - start, pitch=150 + 40 * start + number)
            write_wav(session / f"sentences/wav/{dialogue}/{dialogue}_{turn}.wav", sound)
        for turn, start, end, verdict, ratings, _ in sorted(TURNS):
            verdicts.append(
                f"[{start:.4f} - {end:.4f}]\t{dialogue}_{turn}\t{verdict}\t[2.5, 3.0, 2.0]"
            )
            raters = zip(("E2", "E4", "F1"), ratings, strict=False)
            verdicts += [f"C-{rater}:\t{rating}\t()" for rater, rating in raters]
            verdicts.append("A-E3:\tval 3; act 2; dom  2;\t()\n")
        words[2:2] = [f"{dialogue}_MXX0 [001.1000-001.2000]: Hm.", "M: A line with no id."]
        files = {
            f"EmoEvaluation/{dialogue}.txt": verdicts,
            f"EmoEvaluation/._{dialogue}.txt": ["[not text"],
            f"EmoEvaluation/Categorical/{dialogue}_e2_cat.txt": ["[not a verdict"],
            f"transcriptions/{dialogue}.txt": words,
        }
        for name, lines in files.items():
            (session / "dialog" / name).parent.mkdir(parents=True, exist_ok=True)
            (session / "dialog" / name).write_text("\r\n".join(lines), newline="")
        frames = [np.hstack([left, right]) | np.uint8(number)] * 50
        write_media(session / f"dialog/avi/DivX/{dialogue}.avi", frames, video_codec="mpeg4")
    return root


SDT = "ids speakers labels text other other other audio visual sentences train test"
LAYOUTS = {
    "iemocap": "ids speakers labels text audio visual sentences train test",
    "meld-mmgcn": "ids speakers labels text audio visual sentences train test unused",
    "meld-dialogue-rnn": "ids speakers labels text audio sentences train test unused",
    "iemocap-sdt": SDT,
    "meld-sdt": f"{SDT} unused",
    "iemocap-authors": "ids speakers labels text audio visual sentences speakers train test",
    "meld-graphsmile": f"{SDT} unused".replace("labels", "labels unused"),
    "iemocap-cosmic": "speakers labels text other other other sentences train test dev",
}
WIDTHS = {"text": 12, "audio": 9, "visual": 8, "other": 12}


def pickle_parts(layout):
    """Each feature is noise, but for the entry that its label numbers."""
    random, acted = np.random.default_rng(0), layout.startswith("iemocap")
    if acted:
        keys = [
            f"Ses0{s}F_{kind}0{n}" for s in "12345" for kind in ("impro", "script") for n in "123"
        ]
    else:
        keys = [*range(18), *range(1039, 1045), *range(1153, 1159)]
    labels = {key: random.integers(0, 4, 6).tolist() for key in keys}
    parts = {
        "ids": {key: [f"{key}_F00{n}" if acted else n for n in range(6)] for key in keys},
        "speakers": {
            key: [*"FMFFMM"] if acted else np.eye(9)[[0, 1, 0, 2, 1, 1]].tolist() for key in keys
        },
        "labels": labels,
        "sentences": {key: ["Some words."] * 6 for key in keys},
        "train": keys[:24] if acted else set(keys[:24]),
        "test": keys[24:] if acted else set(keys[24:]),
        "dev": keys[21:24],
        "unused": {key: [0] * 6 for key in keys},
    }
    for name, width in WIDTHS.items():
        rows = {
            key: 4 * np.eye(width)[labels[key]] + random.normal(size=(6, width)) for key in keys
        }
        parts[name] = {key: list(matrix) if acted else matrix for key, matrix in rows.items()}
    return parts


def write_pickle(path, layout, parts=None, protocol=2):
    parts = parts or pickle_parts(layout)
    path.write_bytes(pickle.dumps([parts[name] for name in LAYOUTS[layout].split()], protocol))
    return path
