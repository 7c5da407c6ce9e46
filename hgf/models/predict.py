"""Run a model over graphs, in fp32."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from hgf.compute.device import computing
from hgf.graphs.batching import collate, group
from hgf.graphs.graph import Graph
from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import Output

DIALOGUES_PER_BATCH = 32


@dataclass(frozen=True)
class Prediction:
    """A model's answers for every node of some graphs, in order."""

    probabilities: np.ndarray  # (nodes, classes): the vote
    raw_confidence: np.ndarray  # (nodes,): the highest of them, before any calibration
    heads: dict[str, np.ndarray]  # (nodes,): each head's own class, UNKNOWN where it is masked
    nodes: np.ndarray  # (nodes, width): what the last heads read


@computing()
def predict(
    network: nn.Module, graphs: Sequence[Graph], without: Collection[str] = ()
) -> Prediction:
    """Run `network` on `graphs`, with the modalities in `without` masked. It does not calibrate."""
    outputs = outputs_of(network, graphs, without)
    heads = {}
    for name in outputs[0].emotion:
        parts = [output.emotion[name] for output in outputs]
        classes = [torch.where(head.present, head.logits.argmax(dim=1), UNKNOWN) for head in parts]
        heads[name] = torch.cat(classes).cpu().numpy()
    votes = torch.cat([output.vote() for output in outputs]).cpu().numpy()
    nodes = torch.cat([output.nodes for output in outputs]).cpu().numpy()
    return Prediction(votes, votes.max(axis=1), heads, nodes)


@torch.no_grad()
def outputs_of(
    network: nn.Module, graphs: Sequence[Graph], without: Collection[str] = ()
) -> list[Output]:
    """As `predict`, but giving each batch's whole `Output`."""
    network.eval()
    device = next(network.parameters()).device
    outputs = []
    for run in group(graphs, DIALOGUES_PER_BATCH):
        batch = collate([graph.to(device) for graph in run])
        for modality in without:
            batch[f"has_{modality}"] = torch.zeros_like(batch[f"has_{modality}"])
        outputs.append(network(batch))
    return outputs
