"""A tuned RoBERTa's forward pass on a CPU, over texts joined end to end.

It spends nothing on padding, and it spares each command the import of transformers, which takes
longer than all the rest of its start. A test holds it to transformers' own.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from hgf.compute.device import Precision
from hgf.data.store import read_json
from hgf.features.text.adapters import Adapter
from hgf.features.text.passages import Tokens
from hgf.nn.cpu.onednn_inference import attention, fixed_linear

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
USUAL = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
FAMILY = ("roberta", "xlm-roberta")


class PackedEncoder:
    """A RoBERTa or an XLM-R in `folder`, with the adapter `source` merged into its weights.

    Its linear layers multiply in `precision`, and all else is fp32.
    """

    device = torch.device("cpu")

    def __init__(
        self, folder: Path, source: Adapter, max_tokens: int, precision: Precision
    ) -> None:
        self.dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        self.name = source.base
        self.config = read_json(folder / "config.json")
        self.width: int = self.config["hidden_size"]
        self.first_position = self.config["pad_token_id"] + 1

        longest = read_json(folder / "tokenizer_config.json").get("model_max_length", 10**9)
        self.positions: int = min(longest, self.config["max_position_embeddings"] - 2)
        self.max_tokens = min(max_tokens, self.positions)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # A typed "<s>" is text like any other.
        self.tokenizer.no_padding()

        stored = load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix("roberta."): w.float() for name, w in stored.items()}
        self.linear = {}
        for name in list(self.weights):
            if name.startswith("encoder.") and self.weights[name].ndim == 2:
                layer = name.removesuffix(".weight")
                self.linear[layer] = self._take_layer(layer, source)

    @classmethod
    def open(
        cls, source: Adapter, max_tokens: int, precision: Precision = "fp32"
    ) -> "PackedEncoder | None":
        """None unless the encoder is on this machine, and is of a kind that runs the same here."""
        folder = Path(source.base)
        if source.revision and not folder.is_dir():
            from huggingface_hub import try_to_load_from_cache

            found = try_to_load_from_cache(source.base, FILES[0], revision=source.revision)
            folder = Path(found).parent if isinstance(found, str) else folder
        if not all((folder / name).is_file() for name in FILES):
            return None
        config = read_json(folder / "config.json")
        tokenizer = read_json(folder / "tokenizer_config.json")
        is_usual = all(config.get(key, value) == value for key, value in USUAL.items())
        if config["model_type"] in FAMILY and is_usual and not tokenizer.get("add_prefix_space"):
            return cls(folder, source, max_tokens, precision)
        return None

    def tokenize(self, texts: Sequence[str], limit: int | None = None) -> list[Tokens]:
        self.tokenizer.enable_truncation(limit or self.max_tokens)
        return [tuple(self.tokenizer.encode(text).ids) for text in texts]

    def read(self, batch: Sequence[Tokens]) -> Tensor:
        """The last layer's states, shaped `(texts, longest, width)`."""
        lengths = [len(tokens) for tokens in batch]
        ids = torch.tensor([token for tokens in batch for token in tokens])
        positions = torch.cat([torch.arange(length) for length in lengths]) + self.first_position
        x = self.weights["embeddings.word_embeddings.weight"][ids]
        x += self.weights["embeddings.token_type_embeddings.weight"][0]
        x += self.weights["embeddings.position_embeddings.weight"][positions]
        x = self._norm("embeddings", x)
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", x.to(self.dtype), lengths)
            x = self._add(f"{layer}.attention.output", attended, x)
            inner = self.linear[f"{layer}.intermediate.dense"](x.to(self.dtype))
            x = self._add(f"{layer}.output", torch.ops.aten.gelu_(inner), x)
        return pad_sequence(list(x.split(lengths)), batch_first=True)

    def _take_layer(self, name: str, source: Adapter) -> Callable[[Tensor], Tensor]:
        key = f"{name}.weight"
        if name in source.layers:
            # Changed in place, the mapped file's pages would be held beside the layer's copy.
            self.weights[key] = self.weights[key].clone()
            source.merge_into(self.weights, [name])
        bias = self.weights[f"{name}.bias"]
        return fixed_linear(self.weights.pop(key).to(self.dtype), bias.to(self.dtype))

    def _attend(self, name: str, x: Tensor, lengths: list[int]) -> Tensor:
        shape = len(x), self.config["num_attention_heads"], -1
        parts = (
            self.linear[f"{name}.{part}"](x).float().view(shape).split(lengths)
            for part in ("query", "key", "value")
        )
        return torch.cat([*map(attention, *parts)]).flatten(1)

    def _add(self, name: str, change: Tensor, x: Tensor) -> Tensor:
        return self._norm(name, x + self.linear[f"{name}.dense"](change.to(self.dtype)))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, [self.width], weight, bias, self.config["layer_norm_eps"])
