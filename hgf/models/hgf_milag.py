"""HGF-MiLaG: a graph for each modality, one over their fusion, and gender as a side task.

docs/method.md says how this reads the paper where it leaves gaps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import torch
from pydantic import Field, ValidationInfo, field_validator
from torch import Tensor, nn

from hgf.data.schema import GENDERS
from hgf.graphs.graph import Batch
from hgf.graphs.graphset import GraphSet
from hgf.graphs.relations import RELATIONS
from hgf.models.correction import Correction
from hgf.models.heads import FUSED, Output, classifier, read_heads
from hgf.models.network import Network, neighbourhood_of
from hgf.models.predict import outputs_of
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.cross_modal_attention import CrossModalAttention
from hgf.nn.graph_conv import GraphConv
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.rgcn_conv import RGCNConv
from hgf.nn.temporal_attention import TemporalAttention

GRAPH_HEADS = 4
CROSS_MODAL_HEADS = 10


class Fusion(nn.Module):
    """The multimodal graph: from each modality's nodes to `(nodes, width * (modalities + 1))`.

    Args:
        modalities: The names of the streams that it joins.
        width: The width of each stream.
        mean: Whether its last convolution takes the mean of a node's neighbours, or their sum.
    """

    def __init__(self, modalities: Sequence[str], width: int, mean: bool = False) -> None:
        super().__init__()
        joined = width * len(modalities)
        self.asker = "text" if "text" in modalities else modalities[0]
        self.cross_modal = nn.ModuleDict()
        for m in modalities:
            if m != self.asker:
                self.cross_modal[m] = CrossModalAttention(width, CROSS_MODAL_HEADS)
        self.rgcn = RGCNConv(joined, width, RELATIONS)
        self.weisfeiler_lehman = GraphConv(width, mean)
        self.temporal = TemporalAttention(width + joined, width)

    def forward(
        self, nodes: Mapping[str, Tensor], graph: Neighbourhood, lengths: Tensor, dropout: nn.Module
    ) -> Tensor:
        asking = nodes[self.asker]
        answers = [attend(asking, nodes[m], graph) for m, attend in self.cross_modal.items()]
        joined = dropout(torch.cat([asking, *answers], dim=1))
        refined = self.weisfeiler_lehman(self.rgcn(joined, graph).relu(), graph)
        return self.temporal(torch.cat([refined, joined], dim=1), lengths)


class HGFMiLaG(Network):
    """The paper's model. As in its ablations, a graph that is left out takes its heads with it."""

    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=20)  # It splits into 4 heads, and into 10.
        unimodal_graphs: bool = True
        multimodal_graph: bool = True
        gender: Literal["early", "middle", "late", "mid-late", "none"] = "mid-late"
        correction: bool = False

        @field_validator("multimodal_graph")
        @classmethod
        def _some_graph(cls, wanted: bool, others: ValidationInfo) -> bool:
            if not (wanted or others.data.get("unimodal_graphs", True)):
                raise ValueError("Keep it or model.unimodal_graphs, or the model has no head")
            return wanted

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        # The heads on the unimodal graphs are "middle", and the one on the fused graph is "late".
        middle = self.modalities if settings.unimodal_graphs else []
        late = [FUSED] if settings.multimodal_graph else []
        self.gender_is_early = settings.gender == "early"
        self.context = nn.ModuleDict({m: ContextRNN(dims[m], width) for m in dims})
        self.unimodal = nn.ModuleDict({m: GraphTransformer(width, GRAPH_HEADS) for m in middle})
        streams = [FUSED] if settings.correction else self.modalities
        self.fusion = Fusion(streams, width, mean=settings.correction) if late else None
        fused_width = width * (len(streams) + len(late))

        def heads(names: Sequence[str], classes: int) -> nn.ModuleDict:
            made = nn.ModuleDict()
            for name in names:
                in_width = fused_width if name == FUSED else width
                made[name] = classifier(in_width, width, classes, settings.dropout)
            return made

        gender_heads = {
            "early": self.modalities,
            "middle": middle,
            "late": late,
            "mid-late": [*late, *middle],
            "none": [],
        }
        self.emotion_heads = heads([] if settings.correction else [*late, *middle], classes)
        self.gender_heads = heads(gender_heads[settings.gender], len(GENDERS))
        self.correction = (
            Correction(dims, classes, width, fused_width, settings.dropout)
            if settings.correction
            else None
        )

    def forward(self, batch: Batch) -> Output:
        lengths = batch.lengths
        graph = neighbourhood_of(batch)
        features = {m: self.features(batch, m) for m in self.modalities}
        context = {}
        nodes = {}
        for m, x in features.items():
            context[m] = self.dropout(self.context[m](x, lengths))
            nodes[m] = self.unimodal[m](context[m], graph) if self.unimodal else context[m]
        streams = {FUSED: self.correction.join(nodes)} if self.correction else dict(nodes)
        if self.fusion:
            last = self.fusion(streams, graph, lengths, self.dropout)
            nodes[FUSED] = last
        else:
            last = torch.cat(list(streams.values()), dim=1)
        if self.correction:
            output = self.correction(features, last, batch)
        else:
            output = Output(read_heads(self.emotion_heads, nodes, batch), gender={}, nodes=last)
        gender = read_heads(self.gender_heads, context if self.gender_is_early else nodes, batch)
        return replace(output, gender=gender)

    def mute(self, modality: str) -> None:
        if self.correction:
            self.correction.mute(modality)

    def fit_on_dev(self, dev: GraphSet, class_weights: Tensor | None) -> None:
        if self.correction:
            classes = torch.cat([graph.y for graph in dev.dialogues])
            self.correction.fit(outputs_of(self, dev.dialogues), classes, class_weights)
