import json
import shutil

import numpy as np
import pytest
import torch

from benchmarks.composed import sound_of
from hgf.compute.cache import cache_folder
from hgf.errors import UserError
from hgf.speech import conversion
from hgf.speech.recogniser import Recogniser
from tests.recordings import CASES


def test_a_conversion_is_made_again_only_if_it_is_damaged_or_its_folder_changes(
    tmp_path, monkeypatch
):
    made = []
    monkeypatch.setattr(conversion, "_convert", lambda name: made.append(name) or {"a": b"12345"})
    (tmp_path / "config.json").write_text("{}")
    assert [conversion.converted_files(str(tmp_path)) for _ in range(2)] == [{"a": b"12345"}] * 2
    assert len(made) == 1
    [entry] = cache_folder("recognisers").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"12345", b"12x45"))
    assert (conversion.converted_files(str(tmp_path)), len(made)) == ({"a": b"12345"}, 2)
    (tmp_path / "config.json").write_text("{ }")
    conversion.converted_files(str(tmp_path))
    assert len(made) == 3


def test_a_model_that_is_not_whisper_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(UserError, match="it is a bert model"):
        conversion.converted_files(str(tmp_path))


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    """A small random Whisper, which still names the alignment heads of a deeper one."""
    from transformers import WhisperConfig, WhisperForConditionalGeneration, WhisperProcessor

    folder = tmp_path_factory.mktemp("distilled")
    shape = {"d_model": 32, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    shape |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
    config = WhisperConfig(encoder_layers=1, decoder_layers=1, **shape)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        WhisperForConditionalGeneration(config).save_pretrained(folder)
    WhisperProcessor.from_pretrained("openai/whisper-tiny").save_pretrained(folder)
    (folder / "generation_config.json").write_text(json.dumps({"alignment_heads": [[3, 5]]}))
    return folder


@pytest.mark.parametrize("lacking", ["nothing", "generation_config.json"])
def test_a_tuned_or_distilled_folder_runs(distilled, tmp_path, lacking):
    folder = shutil.copytree(distilled, tmp_path / "model", ignore=shutil.ignore_patterns(lacking))
    whisper = Recogniser(str(folder)).whisper
    encoded = whisper.encode(sound_of(CASES / "talk.opus"))
    assert np.exp(whisper.language_scores(encoded, 0, 1.59)).sum() == pytest.approx(1, abs=0.01)
    [decoded] = whisper.decode([encoded], [8.0], "en")
    assert decoded.words


def test_a_folder_with_no_tokenizer_is_refused(distilled, tmp_path):
    left_out = shutil.ignore_patterns("*token*", "vocab*", "merges*")
    with pytest.raises(UserError, match="tokenizer"):
        Recogniser(str(shutil.copytree(distilled, tmp_path / "model", ignore=left_out)))
