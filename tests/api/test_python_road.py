import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import hgf
from hgf.workspace.new import write_component
from tests.encoders import DEMO
from tests.manual import examples
from tests.miniatures import write_pickle
from tests.recordings import tone, write_wav
from tests.workspaces import ROOT, TABLE


def test_python_gives_the_probabilities_of_dvc_repro(finished):
    params = finished.folder / "params.yaml"
    features = hgf.extract(hgf.read_corpus("table", finished.folder / TABLE), params)
    result = hgf.evaluate(hgf.train(features, params, seed=1), features)
    table = pd.read_csv(finished.folder / "reports/predictions.csv")
    expected = table.query("split == 'test' and seed == 1")
    found = result.predictions
    assert list(found.index) == [f"test/{r.dialogue}/{r.utterance}" for r in expected.itertuples()]
    np.testing.assert_allclose(found.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)
    assert found["label"].equals(features.labels[found.index])
    assert features["audio"].isna().all(axis=1).sum() == 1  # The demo's absent clip
    assert result.confusion.to_numpy().sum() == result.scores["utterances"] == 42


# In a new process, so that the first snapshot comes before any call of hgf's.
WATCHED = """
import os, warnings
# These add warning filters of their own as they are imported.
import cv2, opensmile, pandas, requests, ruamel.yaml, scipy.optimize, sklearn.metrics, torch._dynamo
from huggingface_hub import constants
from transformers import AutoTokenizer, RobertaModel, logging

def global_state():
    return dict(
        environment=dict(os.environ),
        warnings=set(warnings.filters),
        folder=os.getcwd(),
        deterministic=torch.are_deterministic_algorithms_enabled(),
        tf32=torch.backends.cudnn.allow_tf32,
        random=torch.get_rng_state().tolist(),
        threads=(torch.get_num_threads(), cv2.getNumThreads()),
        logging=logging.get_verbosity(),
        telemetry=constants.HF_HUB_DISABLE_TELEMETRY,
    )

before = global_state()
{examples}
assert rows["vote_audio"].notna().all()
assert len(model.history) == 10
after = global_state()
assert after["warnings"] == before["warnings"], after["warnings"] ^ before["warnings"]
assert after == before, [name for name in after if after[name] != before[name]]
"""


def test_the_manuals_examples_run_and_change_no_global_state(tiny_encoder, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code = "".join(examples("python.md", "python"))
    code = code.replace("sentence-transformers/all-MiniLM-L6-v2", tiny_encoder)
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    program = WATCHED.format(examples=code)
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=variables, check=True)


def test_arrays_give_the_features_of_their_files(tmp_path):
    files = [write_wav(tmp_path / f"{n}.wav", tone(pitch=200 + 40 * n)) for n in range(6)]
    splits = ["train"] * 4 + ["dev", "test"]
    table = pd.DataFrame(
        {"dialogue": range(6), "speaker": "A", "label": [*"ababab"], "split": splits}
    )
    from_files = hgf.extract(table.assign(media=files))["audio"]
    arrays = [wavfile.read(file)[::-1] for file in files]
    pd.testing.assert_frame_equal(hgf.extract(table.assign(media=arrays))["audio"], from_files)


def test_a_pickles_features_come_as_columns(tmp_path):
    corpus = hgf.read_corpus("features", write_pickle(tmp_path / "a.pkl", "meld-sdt"))
    features = hgf.extract(corpus)
    np.testing.assert_array_equal(features["text"], np.stack(corpus["x_text"]))
    model = hgf.train(features, model={"name": "no-context"}, train={"lr": 1e-2, "epochs": 8})
    assert hgf.evaluate(model, corpus).scores == hgf.evaluate(model, features).scores


def test_features_from_files_need_no_media(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/openface.py", tmp_path)
    corpus = hgf.read_corpus("meld", real_data / "meld", modalities=["visual"])
    visual = {"extractor": "openface.py", "folder": real_data / "meld-openface"}
    found = hgf.extract(corpus.query("dialogue == '1'"), visual=visual)["visual"]
    assert found.shape[1] == 17
    assert found.notna().all(axis=1).mean() > 0.8


def test_a_users_model_resumes_unless_its_code_has_changed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (text, _), (model, _) = write_component("text", "words"), write_component("model", "idea")
    corpus = hgf.read_corpus("table", DEMO, modalities=["text"])
    features = hgf.extract(corpus, text={"extractor": text})

    def resumes():
        hgf.train(features, model={"name": model}, train={"epochs": 1})
        return "Resuming" in capsys.readouterr().err

    assert [resumes(), resumes()] == [False, True]
    model.write_text(model.read_text().replace(".relu()", ".tanh()"))
    assert not resumes()


def test_a_section_that_would_do_nothing_is_refused():
    with pytest.raises(hgf.UserError, match="'train' has no effect here"):
        hgf.extract(hgf.read_corpus("table", DEMO), train={"epochs": 1})
