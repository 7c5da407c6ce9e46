"""HGF-MiLaG on stock PyTorch and PyTorch Geometric operators, with the weights of one of ours."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch_geometric.data import Batch
from torch_geometric.nn import GraphConv, RGCNConv, TransformerConv
from torch_geometric.utils import to_dense_batch

from hgf.graphs.relations import RELATIONS
from hgf.models.heads import FUSED, Output, read_heads


def plain(linear: nn.Linear) -> nn.Linear:
    copy = nn.Linear(linear.in_features, linear.out_features, bias=linear.bias is not None)
    copy.load_state_dict(linear.state_dict())
    return copy


def attention(ours: Any) -> TransformerConv:
    width = ours.query.in_features
    conv = TransformerConv(width, width // ours.heads, ours.heads, root_weight=False)
    conv.lin_query, conv.lin_key, conv.lin_value = map(plain, (ours.query, ours.key, ours.value))
    return conv


def classifier(ours: Any) -> nn.Module:
    first, relu, dropout, last = ours
    return nn.Sequential(plain(first), relu, nn.Dropout(dropout.p), plain(last))


def classifiers(heads: nn.ModuleDict) -> nn.ModuleDict:
    return nn.ModuleDict({name: classifier(head) for name, head in heads.items()})


class StockModel(nn.Module):
    def __init__(self, ours: Any) -> None:
        super().__init__()
        fusion, width = ours.fusion, ours.fusion.rgcn.root.out_features
        self.asker, self.dropout = fusion.asker, nn.Dropout(ours.dropout.p)
        self.standardise = deepcopy(ours.standardise)
        self.grus = nn.ModuleDict({m: deepcopy(layer.rnn) for m, layer in ours.context.items()})
        self.unimodal = nn.ModuleDict({m: attention(x) for m, x in ours.unimodal.items()})
        self.roots = nn.ModuleDict({m: plain(x.root) for m, x in ours.unimodal.items()})
        self.cross = nn.ModuleDict({m: attention(x) for m, x in fusion.cross_modal.items()})
        self.outs = nn.ModuleDict({m: plain(x.out) for m, x in fusion.cross_modal.items()})
        root = fusion.rgcn.root
        self.rgcn = RGCNConv(root.in_features, width, RELATIONS)
        self.rgcn.load_state_dict(
            {"weight": fusion.rgcn.weight, "root": root.weight.T, "bias": root.bias}
        )
        self.graph_conv = GraphConv(width, width)
        self.graph_conv.lin_rel = plain(fusion.weisfeiler_lehman.neighbours)
        self.graph_conv.lin_root = plain(fusion.weisfeiler_lehman.root)
        self.query, self.key = plain(fusion.temporal.query), plain(fusion.temporal.key)
        self.emotion_heads = classifiers(ours.emotion_heads)
        self.gender_heads = classifiers(ours.gender_heads)

    def forward(self, batch: Batch) -> Output:
        edges, lengths = batch.edge_index, batch.ptr.diff().cpu()
        # A receiver for each node and relation: one call is faster than one for each relation.
        by_relation = torch.stack([edges[0], edges[1] * RELATIONS + batch.edge_type])
        nodes = {}
        for m, gru in self.grus.items():
            x = self.standardise[m](batch[f"x_{m}"], batch[f"has_{m}"])
            padded, mask = to_dense_batch(x, batch.batch)
            packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
            x = self.dropout(pad_packed_sequence(gru(packed)[0], batch_first=True)[0][mask])
            heard = self.unimodal[m]((x, x.repeat_interleave(RELATIONS, dim=0)), by_relation)
            nodes[m] = self.roots[m](x) + heard.unflatten(0, (-1, RELATIONS)).mean(dim=1)
        asking = nodes[self.asker]
        answers = [
            nodes[m] + self.outs[m](conv((nodes[m], asking), edges))
            for m, conv in self.cross.items()
        ]
        joined = self.dropout(torch.cat([asking, *answers], dim=1))
        refined = self.graph_conv(self.rgcn(joined, edges, batch.edge_type).relu(), edges)
        nodes[FUSED] = self._attend_over_time(torch.cat([refined, joined], dim=1), batch)
        return Output(
            read_heads(self.emotion_heads, nodes, batch),
            read_heads(self.gender_heads, nodes, batch),
            nodes[FUSED],
        )

    def _attend_over_time(self, x: Tensor, batch: Batch) -> Tensor:
        values, mask = to_dense_batch(x, batch.batch)
        query, key = (to_dense_batch(layer(x), batch.batch)[0] for layer in (self.query, self.key))
        return x + functional.scaled_dot_product_attention(query, key, values, mask[:, None])[mask]
