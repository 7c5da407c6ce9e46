"""COLD Fusion (Tellamekala et al.): each modality gives a distribution, weighed by its variance.

It has no official code. This follows the paper's abstract and its outline in HGF-MiLaG's paper, so
the sizes and the two loss weights are guesses. A larger variance is read as more informative.
Departures: the paper's GRUs run over a clip's frames. hgf has one vector for an utterance, so here
they run over the dialogue. A masked modality has no weight.
"""

from collections.abc import Mapping

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from hgf.graphs.graph import Batch
from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import FUSED, Output, with_side_heads
from hgf.models.loss import emotion_loss, mean_where
from hgf.models.network import Network
from hgf.nn.context_rnn import ContextRNN


class COLDFusion(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half for each direction
        cold_weight: NonNegativeFloat = 1e-3
        prior_weight: NonNegativeFloat = 1e-4

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.context = nn.ModuleDict({m: ContextRNN(dims[m], width, layers=2) for m in dims})
        self.moments = nn.ModuleDict({m: nn.Linear(width, 2 * width) for m in dims})
        self.heads = nn.ModuleDict({name: nn.Linear(width, classes) for name in [FUSED, *dims]})

    def forward(self, batch: Batch) -> Output:
        moments = []
        for m in self.modalities:
            context = self.context[m](self.features(batch, m), batch.lengths)
            moments.append(self.moments[m](self.dropout(context)))
        means, log_variances = torch.stack(moments).float().chunk(2, dim=2)
        variances = log_variances.exp()
        norms = variances.norm(dim=2)
        present = torch.stack([batch[f"has_{m}"] for m in self.modalities])
        weights = functional.normalize(norms * present, p=1, dim=0)
        samples = means + variances.sqrt() * torch.randn_like(means) if self.training else means
        inputs = dict(zip(self.modalities, samples, strict=True))
        inputs[FUSED] = (weights[..., None] * means).sum(dim=0)
        output = with_side_heads(self.heads, inputs, batch)
        # The KL divergence of each distribution from the standard normal
        from_normal = (means.square() + variances - log_variances - 1).sum(dim=2) / 2
        output.extras.update(norms=norms, weights=weights, from_normal=from_normal)
        return output

    def loss(self, output: Output, batch: Batch) -> Tensor:
        heads = [output.emotion[m] for m in self.modalities]
        seen = torch.stack([head.present for head in heads]) & (batch.y != UNKNOWN)
        chances = torch.stack([head.logits.detach().float().log_softmax(dim=1) for head in heads])
        errors = -chances.take_along_dim(batch.y.clamp(min=0)[None, :, None], dim=2)[..., 0]
        norms = output.extras["norms"]
        within_modalities = cold_loss(errors, norms, seen)
        across_modalities = cold_loss(errors.flatten(), norms.flatten(), seen.flatten())
        cold = within_modalities + across_modalities
        return (
            emotion_loss(output, batch)
            + self.settings.cold_weight * cold
            + self.settings.prior_weight * mean_where(output.extras["from_normal"], seen)
        )


def cold_loss(errors: Tensor, norms: Tensor, seen: Tensor) -> Tensor:
    """The KL divergence, both ways, between the softmaxes of errors and of `1 / norms`."""
    p = errors.masked_fill(~seen, -1e9).log_softmax(dim=-1)
    q = (1 / norms).masked_fill(~seen, -1e9).log_softmax(dim=-1)
    return ((p.exp() - q.exp()) * (p - q)).sum()
