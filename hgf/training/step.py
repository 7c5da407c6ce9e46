"""One update of a graph model. Nothing in it reads from the device, so a GPU never waits."""

import torch
from torch import Tensor
from torch_geometric.data import Batch

from hgf.device import autocast, resolve_precision
from hgf.models.network import Network
from hgf.nn.onednn_linear import bf16_products, has_bf16_products
from hgf.training.loss import joint_loss
from hgf.training.modality_dropout import drop_modalities
from hgf.training.settings import TrainSettings


class TrainingStep:
    def __init__(self, network: Network, settings: TrainSettings, device: torch.device) -> None:
        self.network, self.settings, self.device = network, settings, device
        self.precision = resolve_precision(settings.precision, device)
        self.products_only = (
            self.precision == "bf16" and device.type == "cpu" and has_bf16_products()
        )
        self.optimiser = torch.optim.Adam(
            network.parameters(), settings.lr, weight_decay=settings.weight_decay, fused=True
        )

    def __call__(self, batch: Batch) -> Tensor:
        """The batch's loss, before the update."""
        drop_modalities(batch, self.network.modalities, self.settings.modality_dropout)
        with bf16_products() if self.products_only else autocast(self.precision, self.device):
            loss = joint_loss(self.network(batch), batch.y, batch.gender)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()
