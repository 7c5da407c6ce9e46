"""GCCL: graphs that tie each modality to the context, and a consensus learnt by contrast.

Departures from the authors' code: edges run from modality nodes to context nodes, where theirs
point away from the nodes that are read. Padding is masked. Layer normalisation stands in for batch
normalisation, so that batch mates never matter. The joined features are projected to model.width
before the Transformer, which has four heads. The consensus branch's tokens attend to each other
but not to the utterance, so they are computed once for a batch. The contrastive term takes at most
1,024 utterances of a batch. The window is graphs.window, not 5.
"""

from collections.abc import Mapping

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from hgf.graphs.graph import Batch
from hgf.graphs.graphset import UNKNOWN
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import Output, classifier
from hgf.models.loss import emotion_loss, mean_where
from hgf.models.network import Network, sole_head
from hgf.nn.encoder_layer import EncoderLayer
from hgf.nn.feed_forward import feed_forward
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.rgcn_conv import RGCNConv

LAYERS = 2
HEADS = 4
TOKENS = 16
CONSENSUS_WIDTH = 64
MARGIN = 100.0
MOST_CONTRASTED = 1024


def encoder(in_width: int, width: int, dropout: float) -> nn.Module:
    return nn.Sequential(feed_forward(in_width, 2 * width, width, dropout), nn.LayerNorm(width))


class PromptedLayer(EncoderLayer):
    """A Transformer layer in which each utterance sees learnt tokens, and no other utterance."""

    def prompted(self, x: Tensor) -> Tensor:
        """The first `TOKENS` rows of `x` are tokens. Each row attends to those and to itself."""
        query, key, value = self.query_key_value(x).view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3)
        own = (query * key).sum(dim=2, keepdim=True)
        is_token = torch.arange(len(x), device=x.device)[:, None] < TOKENS
        scores = torch.cat([query @ key[:, :TOKENS].mT, own.masked_fill(is_token, -torch.inf)], 2)
        weights = (scores / query.shape[2] ** 0.5).softmax(dim=2)
        heard = weights[..., :TOKENS] @ value[:, :TOKENS] + weights[..., TOKENS:] * value
        return self.update(x, heard.transpose(0, 1).flatten(1))


class Consensus(nn.Module):
    """A short vector for each utterance of one modality. It sees no other utterance."""

    def __init__(self, in_width: int, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.encode = encoder(in_width, width, dropout)
        self.tokens = nn.Parameter(torch.randn(TOKENS, width))
        self.layers = nn.ModuleList(PromptedLayer(width, HEADS, dropout) for _ in range(LAYERS))
        self.out = nn.Linear(width, CONSENSUS_WIDTH)
        self.centres = nn.Parameter(torch.randn(classes, CONSENSUS_WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        x = torch.cat([self.tokens, self.encode(x)])
        for layer in self.layers:
            x = layer.prompted(x)  # type: ignore[operator]
        return self.out(x[TOKENS:]).float()


class GCCL(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=HEADS)

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        dropout = settings.dropout
        self.project = nn.Linear(sum(dims.values()), width)
        self.layers = nn.ModuleList(EncoderLayer(width, HEADS, dropout) for _ in range(LAYERS))
        # Each encoder's last bias is the learnt vector for its modality.
        self.encoders = nn.ModuleDict({m: encoder(dims[m], width, dropout) for m in dims})
        self.rgcn = RGCNConv(width, width, RELATIONS)
        self.transformer_conv = GraphTransformer(width, heads=1)
        self.norm = nn.LayerNorm(width)
        self.consensus = nn.ModuleDict(
            {m: Consensus(dims[m], width, classes, dropout) for m in dims}
        )
        joined_width = width + len(dims) * (CONSENSUS_WIDTH + width)
        self.head = classifier(joined_width, width, classes, dropout)

    def forward(self, batch: Batch) -> Output:
        context = self.dropout(self.project(self.joined_features(batch)))
        graph = two_rows(batch)
        for layer in self.layers:
            context = layer(context, batch.lengths)
        read = [context]
        agreed = {}
        plain = graph.without_relations()
        for m in self.modalities:
            features = self.features(batch, m)
            # Context and modality nodes alternate, and only the context nodes are read.
            nodes = torch.stack([context, self.encoders[m](features)], dim=1).flatten(0, 1)
            nodes = self.transformer_conv(self.rgcn(nodes, graph), plain)[::2]
            agreed[m] = self.consensus[m](features)
            read += [functional.leaky_relu(self.norm(nodes)), agreed[m]]
        output = sole_head(self.head, torch.cat(read, dim=1))
        output.extras.update(agreed)
        return output

    def loss(self, output: Output, batch: Batch) -> Tensor:
        vectors = torch.stack([output.extras[m] for m in self.modalities])
        centres = torch.stack(
            [self.get_parameter(f"consensus.{m}.centres") for m in self.modalities]
        )
        seen = torch.stack([batch[f"has_{m}"] for m in self.modalities]) & (batch.y != UNKNOWN)
        taken = torch.randperm(batch.num_nodes)[:MOST_CONTRASTED].to(seen.device, non_blocking=True)
        groups = torch.stack([batch.batch, batch.speaker, batch.y], dim=1)[taken]
        return (
            emotion_loss(output, batch)
            + prototype_loss(vectors, centres, batch.y, seen)
            + contrastive_loss(vectors[:, taken], groups, seen[:, taken])
        )


def two_rows(batch: Batch) -> Neighbourhood:
    """Utterance `i` has the context node `2i` and the modality node `2i + 1`.

    A relation says whether the edge crosses rows, changes speaker, and comes from earlier.
    """
    j, i = 2 * batch.edge_index
    kind = batch.edge_type % 4
    edges = torch.stack([torch.cat([j, j + 1]), torch.cat([i, i])])
    kinds = torch.cat([kind, kind + 4])
    nodes = 2 * batch.num_nodes
    return Neighbourhood.from_edges(edges, kinds, nodes, RELATIONS, 2 * batch.reach + 1)


def prototype_loss(vectors: Tensor, centres: Tensor, classes: Tensor, seen: Tensor) -> Tensor:
    """Draw `(modalities, nodes, width)` vectors to their class's centre, and keep centres apart."""
    distances = (vectors - centres[:, classes.clamp(min=0)]).square().sum(dim=2)
    # The sum over unordered pairs of centres, over C(C - 1), is their unbiased variance.
    apart = centres.var(dim=1, correction=min(1, centres.shape[1] - 1)).sum(dim=1)
    return mean_where(distances, seen) / 2 + (MARGIN - apart).relu().mean()


def contrastive_loss(vectors: Tensor, groups: Tensor, seen: Tensor) -> Tensor:
    """SupCon on `(modalities, nodes, width)`. Positives agree in every column of `groups`."""
    alike = (groups[:, None] == groups).all(dim=2).repeat(len(vectors), len(vectors))
    vectors = vectors.flatten(0, 1)
    seen = seen.flatten()
    others = seen[:, None] & seen & ~torch.eye(len(seen), dtype=torch.bool, device=seen.device)
    scores = (vectors @ vectors.T).float().masked_fill(~others, -1e9).log_softmax(dim=1)
    positives = (alike & others).sum(dim=1)
    mean_scores = (scores * (alike & others)).sum(dim=1) / positives.clamp(min=1)
    return -mean_where(mean_scores, positives > 0)
