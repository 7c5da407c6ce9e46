import numpy as np
import pytest
import torch
from torch_geometric.data import Batch

from benchmarks.stock_model import StockModel
from hgf.graphs.batching import collate
from hgf.models.heads import Head, Output
from hgf.models.loss import joint_loss
from hgf.models.predict import predict
from hgf.models.training.modality_dropout import drop_modalities
from tests.dialogues import DIMS, make_graphs
from tests.models.networks import assert_every_parameter_learns, new_model


@pytest.mark.parametrize(
    ("position", "heads"),
    [
        ("early", [*DIMS]),
        ("middle", [*DIMS]),
        ("late", ["fused"]),
        ("mid-late", ["fused", *DIMS]),
        ("none", []),
    ],
)
def test_gender_heads_sit_where_asked(position, heads):
    network = new_model(gender=position).network
    assert list(network.gender_heads) == heads
    assert_every_parameter_learns(network, DIMS)


@pytest.mark.parametrize(
    ("without", "heads"), [("unimodal_graphs", ["fused"]), ("multimodal_graph", [*DIMS])]
)
def test_an_ablation_takes_a_graph_and_its_heads(without, heads):
    network = new_model(**{without: False}).network
    assert list(network.emotion_heads) == list(network.gender_heads) == heads
    assert_every_parameter_learns(network, DIMS)
    blind = predict(network, make_graphs()["dev"].dialogues, without=DIMS).probabilities
    np.testing.assert_allclose(blind.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(("position", "reached"), [("early", False), ("middle", True)])
def test_early_gender_heads_come_before_the_graphs(position, reached):
    network = new_model(gender=position).network
    output = network(collate(make_graphs()["train"].dialogues))
    output.gender["audio"].logits.sum().backward()
    assert (network.unimodal["audio"].root.weight.grad is not None) == reached


def test_it_is_the_model_on_stock_operators_that_the_benchmark_times():
    network, graphs = new_model().network.eval(), make_graphs(length=30)["dev"]
    ours = network(collate(graphs.dialogues))
    stock = StockModel(network).eval()(Batch.from_data_list(graphs.graphs))
    torch.testing.assert_close(ours.nodes, stock.nodes, atol=1e-5, rtol=1e-4)
    torch.testing.assert_close(ours.vote(), stock.vote())


def test_a_step_reads_nothing_from_the_device():
    """The meta device has shapes but no values, so whatever would make a GPU wait fails on it."""
    network = new_model().network.to("meta")
    batch = collate(make_graphs()["train"].to(torch.device("meta")).dialogues)
    drop_modalities(batch, network.modalities, 0.5)
    joint_loss(network(batch), batch.y, batch.gender).backward()
    assert all(weight.grad.is_meta for weight in network.parameters())


def test_a_masked_modality_has_no_say():
    network, graph = new_model().network, make_graphs()["dev"].dialogues[0]
    graph.has_audio[:] = False
    before = predict(network, [graph])
    graph.x_audio += 50
    network.emotion_heads["audio"][-1].bias.data[0] += 50
    assert np.array_equal(predict(network, [graph]).probabilities, before.probabilities)
    assert set(before.heads["audio"]) == {-1}


def test_the_vote_and_the_loss_use_the_papers_weights():
    network = new_model().network
    heads = network(collate(make_graphs()["dev"].dialogues)).emotion
    weights = {name: head.weight for name, head in heads.items()}
    assert weights == {"fused": 1, "audio": 0.1, "text": 0.7, "visual": 0.2}

    fused = Head(torch.tensor([[0.5, 0.5]] * 2).log(), torch.tensor([True, True]), 1.0)
    text = Head(torch.tensor([[0.9, 0.1]] * 2).log(), torch.tensor([True, False]), 0.7)
    output = Output(emotion={"fused": fused, "text": text}, gender={"fused": fused}, nodes=None)
    assert output.vote()[:, 0].tolist() == pytest.approx([(0.5 + 0.63) / 1.7, 0.5])
    loss = joint_loss(output, torch.tensor([0, 1]), torch.tensor([1, -1]))
    assert loss.item() == pytest.approx(0.7 * (np.log(2) - 0.7 * np.log(0.9)) + 0.3 * np.log(2))
