"""HGF-MiLaG with `model.correction`."""

import numpy as np
import pytest
import torch

from hgf.graphs.batching import collate
from hgf.models.heads import Head
from hgf.models.pool import Pool
from hgf.models.predict import predict
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from hgf.models.training.warm_start import take_weights
from tests.dialogues import DIMS, make_graphs
from tests.models.networks import assert_every_parameter_learns, new_model


def moved(dims=DIMS, **settings):
    """A model whose weights have left zero."""
    model = new_model(dims, correction=True, **settings)
    for weight in model.network.parameters():
        weight.data += 0.02 * torch.randn_like(weight)
    return model


def train(sets, **settings):
    settings = TrainSettings(**{"lr": 3e-3, "batch_size": 8, "precision": "fp32"} | settings)
    design = ModelSettings(width=20, correction=True)
    return train_model(sets["train"], sets["dev"], design, settings, seed=0)


@pytest.mark.parametrize("without", [None, "unimodal_graphs", "multimodal_graph"])
@pytest.mark.parametrize("dims", [DIMS, {"text": 8}])
def test_every_parameter_learns(dims, without):
    network = moved(dims, **{without: False} if without else {}).network
    assert_every_parameter_learns(network, dims, autocast=without is None)


def test_it_starts_level_with_the_modalitys_own_classifier():
    network = new_model({"text": 8}, correction=True).network.eval()
    torch.nn.init.normal_(network.correction.own["text"].weight)
    output = network(collate(make_graphs()["dev"].dialogues))
    torch.testing.assert_close(output.vote(), output.emotion["text"].logits.softmax(dim=1))


def test_a_classifier_learns_from_its_own_mistakes_alone():
    network = moved().network
    network(collate(make_graphs()["train"].dialogues)).emotion["fused"].logits.sum().backward()
    assert all(weight.grad is None for weight in network.correction.own.parameters())


def test_a_dialogue_ignores_its_batch_mates():
    network, graphs = moved().network, make_graphs(length=30)["dev"].dialogues
    network.correction.pool.share.fill_(0.5)
    alone = np.concatenate([predict(network, [graph]).probabilities for graph in graphs])
    np.testing.assert_allclose(predict(network, graphs).probabilities, alone, atol=1e-6)


def test_the_pool_weighs_each_opinion_by_its_evidence():
    torch.manual_seed(0)
    shares, count = torch.tensor([0.7, 0.2, 0.1]), 20_000
    classes, everyone = shares.multinomial(count, replacement=True), torch.ones(count).bool()

    def opinion(signal, sureness=1.0):
        """With a sureness of 1, the logits are the true posterior's."""
        features = signal * torch.eye(3)[classes] + torch.randn(count, 3)
        return Head(shares.log() + sureness * signal * features, everyone, 1.0)

    noise = Head(5 * torch.randn(count, 3), everyone, 1.0)
    opinions = {"audio": noise, "visual": opinion(0.7, 2), "text": opinion(2)}
    pool = Pool(["audio", "visual", "text"], 3)
    pool.fit(opinions, noise.logits, classes, None)
    weights = [pool.standings[name].weight.item() for name in ("audio", "visual")]
    assert [*weights, pool.share.item()] == pytest.approx([0, 0.5, 0], abs=0.05)
    # Without text, the next best leads as it is.
    opinions["text"] = Head(opinions["text"].logits, ~everyone, 1.0)
    torch.testing.assert_close(
        pool(opinions, noise.logits), opinions["visual"].logits, atol=0.4, rtol=0
    )


def test_a_modality_that_holds_only_in_training_does_not_drag_the_others_down(tmp_path):
    sets = make_graphs(dialogues=40, signal=2.5)
    for graph in sets["train"].dialogues:
        graph.x_audio[:, :3] += 9 * torch.eye(3)[graph.y]
    for graph in sets["dev"].dialogues:
        graph.x_audio = 5 * torch.randn_like(graph.x_audio)
    model, summary = train(sets, epochs=8)
    found, classes = model.predict(sets["dev"].dialogues), sets["dev"].classes()
    right = {name: (answers == classes).mean() for name, answers in found.heads.items()}
    assert right["audio"] < 0.5 < 0.8 < min(right["text"], right["visual"])
    assert summary["best"]["dev_weighted_f1"] > max(right["text"], right["visual"])
    model.write(tmp_path / "model")
    read = StoredModel.read(tmp_path / "model").predict(sets["dev"].dialogues)
    assert np.array_equal(read.probabilities, found.probabilities)


def test_the_graphs_repair_what_only_context_can():
    sets = make_graphs(dialogues=80, length=10, dims={"text": 8})
    for graph in (graph for graphs in sets.values() for graph in graphs.dialogues):
        graph.y = graph.y[:1].repeat(graph.num_nodes)  # One mood for a whole dialogue
        graph.x_text[:, :3] += torch.eye(3)[graph.y]
    model, summary = train(sets, epochs=8)
    alone = (model.predict(sets["dev"].dialogues).heads["text"] == sets["dev"].classes()).mean()
    assert summary["best"]["dev_weighted_f1"] > alone + 0.15


@pytest.mark.parametrize("known", [{"text": 8}, {"audio": 6, "visual": 5}])
def test_a_new_modality_joins_at_no_effect(known):
    dev, start, model = make_graphs(signal=1)["dev"], moved(known), new_model(correction=True)
    start.network.fit_on_dev(dev, None)
    start.network.correction.pool.share.fill_(0.5)
    take_weights(model, start)
    before, after = (m.predict(dev.dialogues).probabilities for m in (start, model))
    np.testing.assert_allclose(after, before, atol=1e-6)


def test_dev_may_lack_a_modality_and_hold_labels_that_training_lacks():
    sets = make_graphs(dialogues=16, signal=3)
    for graph in sets["dev"].dialogues:
        graph.has_text[:] = False
    sets["dev"].dialogues[0].y[:], sets["dev"].dialogues[1].y[:] = -1, 3
    model, _ = train(sets, epochs=3, class_weights="balanced")
    found = model.predict(sets["test"].dialogues).probabilities.argmax(axis=1)
    assert (found == sets["test"].classes()).mean() > 0.9
    blind = model.predict(sets["test"].dialogues, without=DIMS).probabilities
    np.testing.assert_allclose(blind.sum(axis=1), 1)
