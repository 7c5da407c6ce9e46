"""Pool the logits of each modality and of the graphs, with weights that are fitted on dev.

The training set cannot give those weights. A fine-tuned encoder has seen the training labels, so
there its features look better than they are, and whatever else could help seems to add nothing.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.loop.dev_scores import dev_scores
from hgf.models.calibration import HIGHEST, LOWEST
from hgf.models.heads import Head

HEAVIEST = 3.0  # The most weight that a modality can get
PULL = 1.0  # In nats, towards the weights' starting values. Only a small dev set feels it.


class Standing(nn.Module):
    """What dev has shown of one modality.

    Attributes:
        weight: How much its evidence counts where another modality leads.
        merit: Its weighted F1 alone.
        centre: Its mean logits.
    """

    weight: Tensor
    merit: Tensor
    centre: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.ones(()))
        self.register_buffer("merit", torch.zeros(()))
        self.register_buffer("centre", torch.zeros(classes))


class Pool(nn.Module):
    """`z = p + share (z_graph - p)`, where `p = z_leader + Σ_m weight_m (z_m - centre_m)`.

    An utterance's leader is the modality of most merit that it has, and the sum is over its others.
    Taking out a modality's mean logits leaves its evidence, so that classes' shares count once.
    """

    share: Tensor

    def __init__(self, modalities: Sequence[str], classes: int) -> None:
        super().__init__()
        self.standings = nn.ModuleDict({m: Standing(classes) for m in modalities})
        self.register_buffer("share", torch.zeros(()))

    def forward(self, opinions: Mapping[str, Head], graph: Tensor) -> Tensor:
        """The pooled logits, from each modality's head in `opinions` and the `graph`'s logits."""
        return self._joiner(opinions, graph)(self.share, self._stacked("weight"))

    def fit(
        self,
        opinions: Mapping[str, Head],
        graph: Tensor,
        classes: Tensor,
        class_weights: Tensor | None,
    ) -> None:
        """Fit the share and standings to the true `classes` of utterances unseen in training."""
        from scipy.optimize import minimize  # Prediction starts sooner without it.

        for m, head in opinions.items():
            if head.present.any():
                logits = head.logits[head.present]
                truth = classes[head.present]
                scores = dev_scores(logits.softmax(dim=1).cpu().numpy(), truth.cpu().numpy())
                self._of(m, "merit").fill_(scores["dev_weighted_f1"])
                self._of(m, "centre").copy_(logits.mean(dim=0))
        join = self._joiner(opinions, graph)
        count = len(classes)
        # The values are a sharpness, the share, and each modality's weight. The sharpness is then
        # dropped: it is there so that no weight has to stand in for a temperature.
        usual = [1.0, 0.0] + [1.0] * len(opinions)
        bounds = [(1 / HIGHEST, 1 / LOWEST), (0, 1)] + [(0, HEAVIEST)] * len(opinions)

        @torch.enable_grad()
        def loss_and_slopes(values: np.ndarray) -> tuple[float, np.ndarray]:
            tried = graph.new_tensor(values).requires_grad_()
            logits = tried[0] * join(tried[1], tried[2:])
            # Smoothed as the temperature's targets are, for the same reason
            loss = functional.cross_entropy(
                logits, classes, class_weights, label_smoothing=1 / (count + 2)
            )
            loss = loss + PULL * (tried - graph.new_tensor(usual))[1:].square().sum() / count
            return loss.item(), torch.autograd.grad(loss, tried)[0].double().cpu().numpy()

        _, share, *weights = minimize(loss_and_slopes, usual, jac=True, bounds=bounds).x
        self.share.fill_(share)
        for m, weight in zip(self.standings, weights, strict=True):
            self._of(m, "weight").fill_(weight)

    def _joiner(
        self, opinions: Mapping[str, Head], graph: Tensor
    ) -> Callable[[Tensor, Tensor], Tensor]:
        """A function from the share and the modalities' weights to the pool's logits."""
        logits = torch.stack([opinions[m].logits for m in self.standings])
        present = torch.stack([opinions[m].present for m in self.standings])
        leader = torch.where(present, self._stacked("merit")[:, None], -1).argmax(dim=0)
        leads = present & (torch.arange(len(logits), device=logits.device)[:, None] == leader)
        # An utterance with no modality at all has only its neighbours to go by.
        leading = (logits * leads[..., None]).sum(dim=0) + graph * ~present.any(dim=0)[:, None]
        evidence = (logits - self._stacked("centre")[:, None]) * (present & ~leads)[..., None]

        def join(share: Tensor, weights: Tensor) -> Tensor:
            pooled = leading + (weights[:, None, None] * evidence).sum(dim=0)
            return pooled.lerp(graph, share)

        return join

    def _of(self, modality: str, fact: str) -> Tensor:
        return self.standings[modality].get_buffer(fact)

    def _stacked(self, fact: str) -> Tensor:
        return torch.stack([self._of(m, fact) for m in self.standings])
