"""A hub encoder or a tuned one, with its tokenizer."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hgf.compute.device import describe_hardware
from hgf.compute.hub import fetching, hub_revision, quiet_transformers
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.text.adapters import Adapter
from hgf.features.text.frozen_layers import Cut
from hgf.features.text.passages import Tokens
from hgf.nn.cpu.onednn_linear import use_onednn
from hgf.staleness.sources import code_digest

PROBE = ["Well, that went badly.", "Well, that is the best news I have had all year!"]


class TextEncoder:
    """Any BERT-like encoder, as transformers runs it.

    Args:
        source: The encoder, with its adapter if it has one.
        frozen_layers: How many of the lowest layers stay fixed. Below 0, it counts from the top.
        max_tokens: Longer text is cut.
        device: Where it runs.
        merged: If False, the adapter is left off the layers above the frozen ones, to be tuned.
    """

    def __init__(
        self,
        source: Adapter,
        frozen_layers: int,
        max_tokens: int,
        device: torch.device,
        merged: bool = True,
    ) -> None:
        self.name = source.base
        self.device = device
        fix = "Set finetune.model to a model's folder, or to a hub name that can be reached."
        if source.revision:
            fix = "This model is a small change to that encoder, which is downloaded on first use."
        with fetching(f"the text encoder '{self.name}'", fix), quiet_transformers():
            options = {"revision": source.revision, "trust_remote_code": False}
            self.model = transformers.AutoModel.from_pretrained(
                self.name, dtype=torch.float32, **options
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, **options)
        self.source = Adapter(self.name, source.revision or hub_revision(self.name), source.weights)
        config = self.model.config
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        # RoBERTa spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", 514) - 2
        self.positions: int = min(self.tokenizer.model_max_length, positions)
        self.max_tokens = min(max_tokens, self.positions)
        self.cut: Cut | None = None
        self._cache: Cache | None = None
        self._frozen_key = ""
        self.model.eval()
        self._freeze(frozen_layers)
        tuned = {name for name, weight in self.model.named_parameters() if weight.requires_grad}
        fixed = [name for name in source.layers if merged or f"{name}.weight" not in tuned]
        source.merge_into(dict(self.model.named_parameters()), fixed)
        use_onednn(self.model.to(device))

    @property
    def frozen_layers(self) -> int:
        return self.cut.at if self.cut else 0

    def tokenize(self, texts: Sequence[str], limit: int | None = None) -> list[Tokens]:
        encoded = self.tokenizer(
            list(texts),
            truncation=True,
            max_length=limit or self.max_tokens,
            split_special_tokens=True,  # A typed "<s>" or "<pad>" is text like any other.
        )
        return [tuple(ids) for ids in encoded["input_ids"]]

    def read(self, batch: Sequence[Tokens]) -> Tensor:
        self.model.eval()
        return self.last_states(batch, self.frozen_states(batch))

    def keep_frozen_states(self, cache: Cache) -> None:
        """From now on, run the frozen layers once for each batch, in this run or any later one."""
        if self.cut:
            self._cache = cache
            self._frozen_key = digest(
                self.digest(frozen_only=True),
                code_digest(__name__),
                versions("torch", "transformers"),
                describe_hardware(self.device),
            )

    def frozen_states(self, batch: Sequence[Tokens]) -> Sequence[Tensor]:
        """`lower_states` through the cache; or nothing, if no layer is frozen or none is kept."""
        if not self._cache:
            return ()
        # A whole batch is one entry, since batch mates change a text's last bits.
        key = digest(self._frozen_key, batch)
        if entry := self._cache.read("frozen", key):
            states = torch.from_numpy(entry[0]["states"])
        else:
            states = torch.cat(self.lower_states(batch))
            self._cache.write("frozen", key, {"states": states.numpy()})
        return states.split([len(tokens) for tokens in batch])

    def last_states(self, batch: Sequence[Tokens], lower: Sequence[Tensor] = ()) -> Tensor:
        """`(texts, longest, width)`. Given `lower`, the frozen layers are not run."""
        inputs = self._pad(batch)
        skipping = nullcontext()
        if lower and self.cut:
            states = pad_sequence(list(lower), batch_first=True)
            skipping = self.cut.without_lower(states.to(self.model.device))
        with skipping:
            return self.model(**inputs).last_hidden_state

    @torch.no_grad()
    def lower_states(self, batch: Sequence[Tokens]) -> list[Tensor]:
        """What the frozen layers make of each text, without dropout: `(tokens, width)` each."""
        assert self.cut
        with self.cut.without_upper() as first, torch.autocast(self.device.type, enabled=False):
            self.model.eval()(**self._pad(batch))
        return [x[: len(tokens)].cpu() for x, tokens in zip(first.received, batch, strict=True)]

    def digest(self, frozen_only: bool = False) -> str:
        """A key for the architecture and its weights, whatever name or folder they came from."""
        config = self.model.config.to_dict()
        shape = ("model_type", "num_attention_heads", "hidden_act", "layer_norm_eps")
        content = hashlib.sha256(repr([config.get(key) for key in shape]).encode())
        for name, weight in self.model.named_parameters():
            if not name.startswith("pooler.") and not (frozen_only and weight.requires_grad):
                content.update(weight.detach().cpu().contiguous().numpy().data)
        return content.hexdigest()

    @quiet_transformers()
    def save(self, folder: Path) -> None:
        """Write an ordinary transformers folder."""
        self.model.save_pretrained(folder)
        self.tokenizer.backend_tokenizer.no_truncation()  # Or its last call's limit is saved too.
        self.tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def require_first_token_reads_text(self) -> None:
        config = self.model.config
        usable = self.tokenizer.pad_token_id is not None and not config.is_encoder_decoder
        if not usable or torch.equal(*self.last_states(self.tokenize(PROBE))[:, 0]):
            raise UserError(
                f"finetune.model '{self.name}' is not an encoder whose first token sees the whole "
                "text. Name one like RoBERTa or BERT."
            )

    def _pad(self, batch: Sequence[Tokens]) -> dict[str, Tensor]:
        rows = [torch.tensor(tokens) for tokens in batch]
        device = self.model.device
        ids = pad_sequence(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        return {"input_ids": ids.to(device), "attention_mask": mask.to(device)}

    def _freeze(self, frozen_layers: int) -> None:
        if frozen_layers >= self.depth:
            raise UserError(
                f"finetune.frozen_layers is {frozen_layers}, but '{self.name}' has {self.depth} "
                "layers. Lower it, or count from the top: -2 tunes the top two."
            )
        count = frozen_layers if frozen_layers >= 0 else max(0, self.depth + frozen_layers)
        stacks = (m for m in self.model.modules() if isinstance(m, nn.ModuleList))
        layers = next((stack for stack in stacks if len(stack) == self.depth), None)
        if layers and count:
            for in_tuple in (False, True):
                self.cut = Cut(layers, count, in_tuple)
                if self._cut_is_exact():
                    self.model.requires_grad_(False)
                    layers[count:].requires_grad_(True)
                    return
        if frozen_layers > 0:
            raise UserError(f"'{self.name}' cannot be cut in two. Set finetune.frozen_layers to 0.")
        # Nothing to freeze, or layers that share their weights (ALBERT): the top ones are all.
        self.cut = None
        self.model.get_input_embeddings().requires_grad_(False)

    @torch.no_grad()
    def _cut_is_exact(self) -> bool:
        with suppress(RuntimeError, TypeError, ValueError, IndexError, AttributeError):
            probe = self.tokenize(PROBE)
            in_two = self.last_states(probe, self.lower_states(probe))[:, 0]
            return torch.allclose(in_two, self.last_states(probe)[:, 0], atol=1e-3)
        return False
