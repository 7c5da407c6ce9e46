import json

import torch

from hgf.features.text.adapters import Adapter
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.packed import PackedEncoder
from tests.encoders import write_tiny_encoder


def test_a_packed_bert_equals_transformers_own(tmp_path):
    folder = write_tiny_encoder(tmp_path, "bert")
    source = Adapter(str(folder))
    packed = PackedEncoder.open(source, 256)
    whole = TextEncoder(source, 0, 256, torch.device("cpu"))
    texts = ["What?", "The keys go in the blue envelope.", "<s> no </s>"]
    batch = packed.tokenize(texts)
    assert batch == whole.tokenize(texts)
    for tokens, ours, theirs in zip(batch, packed.read(batch), whole.read(batch), strict=True):
        torch.testing.assert_close(ours[: len(tokens)], theirs[: len(tokens)], atol=1e-4, rtol=0)

    # transformers would build this tokenizer anew from its settings.
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    settings["tokenizer_class"] = "BertTokenizer"
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    assert PackedEncoder.open(source, 256) is None
