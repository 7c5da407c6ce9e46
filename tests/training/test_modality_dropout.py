import pytest
import torch

from hgf.graphs.batching import collate
from hgf.models.training.modality_dropout import drop_modalities
from tests.dialogues import DIMS, make_graphs


def test_whole_dialogues_lose_modalities_and_never_all():
    torch.manual_seed(0)
    graphs = make_graphs(dialogues=600, length=3)["train"].dialogues
    batch = collate(graphs)
    drop_modalities(batch, list(DIMS), 0.3)
    kept = torch.stack([batch[f"has_{modality}"] for modality in DIMS], dim=1)
    assert kept.any(dim=1).all()
    assert torch.equal(kept, kept[batch.lengths.cumsum(0) - 1][batch.batch])
    assert 1 - kept.float().mean().item() == pytest.approx(0.3 - 0.3**3, abs=0.03)
    assert all(graph.has_audio.all() for graph in graphs)
