"""The frozen layers' output, kept on disk for every epoch, later stage and later run."""

import weakref
from collections.abc import Sequence

import torch
from torch import Tensor

from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.compute.device import describe_hardware
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.passages import Tokens
from hgf.staleness.sources import code_digest


class FrozenStates:
    def __init__(self, encoder: TextEncoder) -> None:
        # The encoder holds this in turn, and a cycle would keep its weights long past their use.
        self.encoder = weakref.proxy(encoder)
        self.key = encoder.cut and digest(
            encoder.digest(frozen_only=True),
            code_digest(TextEncoder.__module__),
            versions("torch", "transformers"),
            describe_hardware(encoder.device),
        )

    def of(self, batch: Sequence[Tokens]) -> Sequence[Tensor]:
        """`(tokens, width)` for each text, or nothing where no layer is frozen."""
        if not self.key:
            return ()
        # A whole batch is one entry, since batch mates change a text's last bits.
        path = entry_path("frozen", digest(self.key, batch))
        if entry := read_entry(path):
            states = torch.from_numpy(entry[0]["states"])
        else:
            states = torch.cat(self.encoder.lower_states(batch))
            write_entry(path, {"states": states.numpy()})
        return states.split([len(tokens) for tokens in batch])
