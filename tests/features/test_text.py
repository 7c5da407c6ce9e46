import gc
import weakref
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
import transformers

from hgf.corpora.readers.table import read_table
from hgf.data.schema import Utterance, group_dialogues
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.text import finetuning
from hgf.features.text.adapters import Adapter
from hgf.features.text.capitals import recased
from hgf.features.text.embedding import shuffled_batches
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.finetuning import Tuner
from hgf.features.text.head import TextHead
from hgf.features.text.long_turns import joined, pieces_of
from hgf.features.text.packed import PackedEncoder
from hgf.features.text.passages import write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.transformer import Transformer
from hgf.features.text.variation import vary
from tests.encoders import DEMO, write_tiny_encoder

TEXTS = ["What?", "I love it!", "The keys go in the blue envelope.", "What?"]


def load(name, frozen_layers=0):
    return TextEncoder(Adapter.of(str(name)), frozen_layers, 256, torch.device("cpu"))


def extractor(name, **settings):
    model = [*map(str, name)] if isinstance(name, list) else str(name)
    made = Transformer(FinetuneSettings(model=model, **settings))
    made.disk_cache = Cache()
    return made


def features(name, texts=TEXTS, **settings):
    rows = [Utterance("test", "d", str(index), text=text) for index, text in enumerate(texts)]
    return extractor(name, **settings).extract(rows)


def tune(name, out, **settings):
    defaults = {"epochs": 2, "lr": 3e-3, "head_lr": 3e-3, "precision": "fp32"}
    chosen = extractor(name, **defaults | settings)
    chosen.fit(read_table(DEMO).utterances)
    out.mkdir(exist_ok=True)
    chosen.save(out)
    return chosen.origin()


@pytest.mark.parametrize(
    ("kind", "frozen"),
    [("roberta", 2), ("bert", 2), ("distilbert", 2), ("mpnet", 2), ("albert", 0)],
)
def test_the_feature_is_the_whole_models_first_token(tmp_path, kind, frozen):
    encoder = load(write_tiny_encoder(tmp_path, kind), frozen_layers=-1)
    assert encoder.frozen_layers == frozen
    plain = transformers.AutoModel.from_pretrained(tmp_path)
    for text, vector in zip(
        TEXTS, features(tmp_path, frozen_layers=-1).by_key.values(), strict=True
    ):
        expected = plain(torch.tensor(encoder.tokenize([text]))).last_hidden_state[0, 0]
        np.testing.assert_allclose(vector, expected.detach(), atol=1e-5)


@pytest.mark.parametrize(("setting", "frozen"), [(0, 0), (1, 1), (-1, 2), (-3, 0), (-6, 0)])
def test_negative_frozen_layers_count_from_the_top(tiny_encoder, setting, frozen):
    assert load(tiny_encoder, setting).frozen_layers == frozen


def test_unusable_encoders_are_refused(tiny_encoder, tmp_path):
    with pytest.raises(UserError, match="has 3 layers"):
        load(tiny_encoder, 3)
    with pytest.raises(UserError, match="Cannot load the text encoder"):
        load(tmp_path)
    with pytest.raises(UserError, match="first token sees the whole text"):
        tune(write_tiny_encoder(tmp_path, "gpt2"), tmp_path)


@pytest.mark.parametrize("context", [False, True])
def test_the_last_words_of_a_long_turn_count(tiny_encoder, context):
    calm, glad = (
        features(tiny_encoder, ["no. " * 500 + end], context=context)
        for end in ("no", "I love it!")
    )
    assert not calm.flags
    assert not np.allclose(calm.by_key["test/d/0"], glad.by_key["test/d/0"], atol=1e-6)


@pytest.mark.parametrize("text", ["I love it! " * 80, "no " * 300, "好" * 400, "x" * 999 + " no"])
def test_a_long_turns_pieces_hold_all_of_it_and_fit(tiny_encoder, text):
    encoder = load(tiny_encoder)
    pieces = pieces_of(encoder, text)
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, encoder.tokenize(pieces, limit=999))) <= encoder.max_tokens


def test_one_outburst_outweighs_calm_pieces_but_a_faint_one_does_not():
    head = TextHead(["anger", "neutral"], torch.eye(2), torch.zeros(2))
    calm, faint, outburst = [0, 4], [0.5, 0], [3, 0]

    def whole(*vectors):
        return joined(np.array(vectors, np.float32), ["word"] * len(vectors), head).tolist()

    assert whole(calm, calm, outburst, calm) == outburst
    assert whole(calm, faint) == [0.25, 2]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (">> WELL, I'M OFF. ARE YOU?", ">> Well, I'm off. Are you?"),
        ("WE WENT TO McDONALD'S AGAIN", "We went to mcdonald's again"),
        ("ЭТО УЖАСНО!", "Это ужасно!"),
        ("That is SO wrong", "That is SO wrong"),
        ("好的。", "好的。"),
    ],
)
def test_capitals_are_read_in_sentence_case(tiny_encoder, text, read):
    assert recased(text) == read
    found = features(tiny_encoder, [text], recase=True).by_key["test/d/0"]
    np.testing.assert_array_equal(found, features(tiny_encoder, [read]).by_key["test/d/0"])


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_frozen_layers_stay_fixed_and_run_once(tiny_encoder, tmp_path, monkeypatch, precision):
    seen, lower_states = [], TextEncoder.lower_states
    monkeypatch.setattr(
        TextEncoder, "lower_states", lambda e, b: seen.extend(b) or lower_states(e, b)
    )
    summary = tune(tiny_encoder, tmp_path, frozen_layers=-1, epochs=3, precision=precision)
    assert summary["history"][-1]["loss"] < summary["history"][0]["loss"]
    before, after = load(tiny_encoder, -1), load(tmp_path, -1)
    assert before.digest(frozen_only=True) == after.digest(frozen_only=True)
    assert before.digest() != after.digest()
    rows = read_table(DEMO).utterances
    extractor(tmp_path, frozen_layers=-1).extract(rows)
    assert {seen.count(tokens) for tokens in after.tokenize([row.text for row in rows])} == {1}


def dialogue(speakers, texts, name="d"):
    turns = enumerate(zip(speakers, texts, strict=True))
    return [Utterance("test", name, str(n), speaker, text) for n, (speaker, text) in turns]


def test_with_context_the_feature_is_the_mean_over_a_turns_own_tokens(tiny_encoder):
    encoder = load(tiny_encoder, frozen_layers=-1)
    rows = dialogue(["Zed", "Amy", "zed"], ["What?", "I love it!", "No."])
    lines = encoder.tokenize(["A: What?", "B: I love it!", "A: No."])
    tokens = lines[0] + lines[1][1:] + lines[2][1:]
    states = transformers.AutoModel.from_pretrained(tiny_encoder)(torch.tensor([tokens]))[0][0]
    expected = [part.mean(0) for part in states[1:].split([len(line) - 1 for line in lines])]
    other = dialogue("A", ["The keys go in the blue envelope."], "other")
    found = extractor(tiny_encoder, frozen_layers=-1, context=True).extract(rows + other).by_key
    np.testing.assert_allclose(
        [found[u.key] for u in rows], torch.stack(expected).detach(), atol=1e-5
    )


def test_a_long_dialogue_is_cut_between_utterances(tiny_encoder):
    encoder = load(tiny_encoder)
    rows = dialogue("AB" * 5, ["no " * 9] * 8 + ["", "no " * 99])
    passages = write_passages(encoder, rows, context=True)
    assert [len(passage.utterances) for passage in passages] == [3, 3, 2, 1]
    assert max(len(passage.tokens) for passage in passages) == encoder.positions


def test_reading_the_dialogue_learns(tiny_encoder, tmp_path):
    history = tune(tiny_encoder, tmp_path, context=True, epochs=8, batch_size=8)["history"]
    assert history[-1]["loss"] < 0.8 * history[0]["loss"]


@pytest.mark.parametrize("frozen_layers", [0, -1])
def test_a_resumed_run_ends_as_an_unbroken_one(
    tiny_encoder, tmp_path, interrupt_after, frozen_layers
):
    expected = tune(tiny_encoder, tmp_path / "unbroken", frozen_layers=frozen_layers)
    saves = interrupt_after(8)
    with pytest.raises(KeyboardInterrupt):
        tune(tiny_encoder, tmp_path / "resumed", frozen_layers=frozen_layers)
    assert tune(tiny_encoder, tmp_path / "resumed", frozen_layers=frozen_layers) == expected
    assert saves[7:9] == [8, 9]
    assert load(tmp_path / "resumed").digest() == load(tmp_path / "unbroken").digest()


def gpu_is_full(*_):
    raise torch.OutOfMemoryError("CUDA out of memory")


@pytest.mark.parametrize("failing", [gpu_is_full, lambda *_: torch.empty(2**60, dtype=torch.uint8)])
def test_running_out_of_memory_names_the_settings(tiny_encoder, tmp_path, monkeypatch, failing):
    monkeypatch.setattr(Tuner, "step", failing)
    with pytest.raises(
        UserError, match=r"out of memory.\nLower finetune.batch_size.*frozen_layers"
    ):
        tune(tiny_encoder, tmp_path)


def test_more_tuned_layers_than_memory_holds_are_refused_at_once(
    tiny_encoder, tmp_path, monkeypatch
):
    weights = sum(weight.nbytes for weight in load(tiny_encoder).model.parameters())
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=2 * weights))
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(total=0))
    with pytest.raises(UserError, match=r"GB of memory.*\n.*finetune.frozen_layers"):
        tune(tiny_encoder, tmp_path)
    assert tune(tiny_encoder, tmp_path, frozen_layers=-1, epochs=1)["epoch"] == 1


def test_batches_hold_each_text_once_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(3, 60, 4000)
    batches = shuffled_batches(lengths, [1] * 4000, 32, random)
    assert sorted(row for batch in batches for row in batch) == list(range(4000))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.05 * lengths.sum()


@pytest.fixture
def on_the_hub(monkeypatch):
    """Folders pass for hub models, which have a revision to pin."""
    monkeypatch.setattr("hgf.features.text.encoder.hub_revision", lambda _: "main")


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_an_adapter_learns_is_small_and_opens_in_peft(
    tiny_encoder, tmp_path, on_the_hub, precision
):
    import peft

    history = tune(tiny_encoder, tmp_path, lora_rank=2, epochs=5, precision=precision)["history"]
    assert history[-1]["loss"] < history[0]["loss"]
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 20_000
    base = transformers.AutoModel.from_pretrained(tiny_encoder)
    theirs, ours = peft.PeftModel.from_pretrained(base, tmp_path), load(tmp_path)
    tokens = ours.tokenize(TEXTS[2:3])
    expected = theirs(input_ids=torch.tensor(tokens)).last_hidden_state
    torch.testing.assert_close(ours.last_states(tokens), expected, atol=1e-4, rtol=0)
    assert not torch.allclose(load(tiny_encoder).last_states(tokens), expected, atol=1e-2)


def test_a_packed_adapter_needs_no_other_folder(tiny_encoder, tmp_path, on_the_hub):
    tune(tiny_encoder, tmp_path / "small", lora_rank=2)
    tune(tiny_encoder, tmp_path / "packed", lora_rank=2, pack_encoder=True)
    assert not (tmp_path / "packed/adapter_config.json").exists()
    assert load(tmp_path / "packed").digest() == load(tmp_path / "small").digest()


def test_no_epochs_give_frozen_features(tiny_encoder, tmp_path):
    assert tune(tiny_encoder, tmp_path, epochs=0)["history"] == []
    assert load(tmp_path).digest() == load(tiny_encoder).digest()


@pytest.mark.parametrize(("rank", "frozen"), [(0, 0), (2, 0), (2, -1)])
def test_tuning_goes_on_from_an_earlier_encoder_and_its_head(
    tiny_encoder, tmp_path, on_the_hub, rank, frozen
):
    first = tune(tiny_encoder, tmp_path / "first", lora_rank=2, epochs=4)
    ruinous = {"lr": 1.0, "head_lr": 1.0, "lora_rank": rank, "frozen_layers": frozen}
    second = tune(tmp_path / "first", tmp_path / "second", epochs=1, **ruinous)
    best = first["history"][first["epoch"] - 1]
    assert second["start"] == pytest.approx({key: best[key] for key in second["start"]}, abs=1e-4)
    assert second["epoch"] == 0
    assert load(tmp_path / "second").digest() == load(tmp_path / "first").digest()


def test_variation_keeps_every_turn_and_makes_lone_and_bare_ones():
    rows = [u for n in range(40) for u in dialogue("ABAB", ["Oh, it’s YOU!"] * 4, str(n))]
    varied = vary(rows, 0.5, np.random.default_rng(0))
    assert [(u.id, u.speaker) for u in varied] == [(u.id, u.speaker) for u in rows]
    assert {u.text for u in varied} == {"Oh, it’s YOU!", "oh it's you"}
    assert {len(piece) for piece in group_dialogues(varied)} == {1, 2, 3, 4}


def test_an_absent_second_encoder_is_found_before_any_is_tuned(tiny_encoder, tmp_path, capsys):
    with pytest.raises(UserError, match="Cannot load the text encoder"):
        tune([tiny_encoder, tmp_path / "absent"], tmp_path / "out")
    assert "Fine-tuning" not in capsys.readouterr().err


def test_a_tuned_encoders_weights_go_before_the_next_is_tuned(tiny_encoder, monkeypatch):
    made, held, open_to_tune = [], [], finetuning.open_to_tune

    def watched(*arguments):
        held.append(sum(weight() is not None for weight in made))
        made.extend(map(weakref.ref, (encoder := open_to_tune(*arguments)).model.parameters()))
        return encoder

    monkeypatch.setattr(finetuning, "open_to_tune", watched)
    gc.disable()  # In a stage it seldom runs.
    try:
        both = extractor([tiny_encoder] * 2, lora_rank=2, frozen_layers=-1, epochs=1)
        both.fit(read_table(DEMO).utterances)
    finally:
        gc.enable()
    assert held == [0, 0, 0]


@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta"])
def test_the_packed_pass_equals_transformers_own(tmp_path, on_the_hub, kind):
    tune(write_tiny_encoder(tmp_path / "base", kind), tmp_path, lora_rank=2)
    packed, whole = PackedEncoder.open(Adapter.of(str(tmp_path)), 256), load(tmp_path)
    texts = [*TEXTS, "<s> no </s>", "no " * 99]
    batch = packed.tokenize(texts)
    assert batch == whole.tokenize(texts)
    for tokens, ours, theirs in zip(batch, packed.read(batch), whole.read(batch), strict=True):
        torch.testing.assert_close(ours[: len(tokens)], theirs[: len(tokens)], atol=1e-4, rtol=0)
    other = write_tiny_encoder(tmp_path / "other", "mpnet")
    assert PackedEncoder.open(Adapter(str(other)), 256) is None


def test_bf16_is_near_and_only_for_prediction_unless_turned_off(tiny_encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})

    def predicted(**settings):
        made = Transformer(FinetuneSettings(model=tiny_encoder, **settings))
        return made.extract([Utterance("test", "d", "0", text=TEXTS[0])]).by_key["test/d/0"]

    exact = predicted()
    assert 0 < np.abs(predicted(predict_in_bf16=True) - exact).max() < 0.02
    of_a_corpus = features(tiny_encoder, TEXTS[:1], predict_in_bf16=True).by_key["test/d/0"]
    np.testing.assert_array_equal(of_a_corpus, exact)
    monkeypatch.setenv("HGF_BF16", "0")
    np.testing.assert_array_equal(predicted(predict_in_bf16=True), exact)


@pytest.mark.parametrize("rank", [0, 2])
def test_several_encoders_give_what_each_would_alone_joined(
    tiny_encoder, tmp_path, on_the_hub, rank
):
    other = write_tiny_encoder(tmp_path / "other", "modernbert")
    rows, settings = read_table(DEMO).utterances, {"lora_rank": rank, "frozen_layers": -1}
    both = tune([tiny_encoder, other], tmp_path / "both", **settings)
    alone = [
        tune(name, tmp_path / f"{n}", **settings) for n, name in enumerate([tiny_encoder, other])
    ]
    assert both["encoders"] == alone
    joined, *each = (extractor(tmp_path / name).extract(rows) for name in ("both", "0", "1"))
    assert joined.width == each[0].width + each[1].width
    for key, vector in joined.by_key.items():
        np.testing.assert_array_equal(vector, np.concatenate([one.by_key[key] for one in each]))
