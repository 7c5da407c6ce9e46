"""Training that starts from an earlier model."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hgf.errors import UserError
from hgf.graphs.batching import collate
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from hgf.models.training.warm_start import take_weights
from tests.dialogues import DIMS, make_graphs
from tests.models.networks import new_model

TEXT = {"text": DIMS["text"]}


def train(sets, start=None, **settings):
    design = ModelSettings(name="no-context", width=20)
    settings = TrainSettings(**{"lr": 1e-2, "batch_size": 8, "precision": "fp32"} | settings)
    return train_model(sets["train"], sets["dev"], design, settings, 0, start=start)


def logits(model, graphs):
    return model.network.eval()(collate(graphs)).emotion["fused"].logits


@pytest.mark.parametrize("name", ["no-context", "dialogue-gcn", "dag-erc"])
@pytest.mark.parametrize("known", [TEXT, {"visual": 5, "audio": 6}])
def test_a_new_modality_joins_at_no_effect(name, known):
    graphs = make_graphs()["dev"].dialogues
    start, model = new_model(known, name=name), new_model(name=name)
    start.network.fit_statistics(make_graphs(signal=4)["train"].dialogues)
    take_weights(model, start)
    torch.testing.assert_close(logits(model, graphs), logits(start, graphs))


def test_a_modality_that_is_left_behind_counts_as_masked():
    graphs = make_graphs()["dev"].dialogues
    start, model = new_model(name="no-context"), new_model(TEXT, name="no-context")
    take_weights(model, start)
    expected = start.predict(graphs, without=["audio", "visual"]).probabilities
    np.testing.assert_allclose(model.predict(graphs).probabilities, expected, atol=1e-6)


@pytest.mark.parametrize("labels", [["neutral", "anger", "calm"], ["neutral", "anger"]])
@pytest.mark.parametrize("name", ["hgf-milag", "gccl"])
def test_classes_are_matched_by_label(name, labels):
    graphs, start = make_graphs()["dev"].dialogues, new_model(name=name)
    model = StoredModel.new(ModelSettings(name=name, width=20), DIMS, labels)
    assert take_weights(model, start) == list(start.network.state_dict())
    new, old = logits(model, graphs), logits(start, graphs)
    torch.testing.assert_close(new[:, :2], old[:, [2, 0]])
    assert not any(torch.allclose(column, old[:, 1]) for column in new.T)


def test_the_start_is_kept_unless_training_beats_it():
    sets = make_graphs(dialogues=16, signal=3)
    start, first = train(make_graphs(dialogues=16, signal=3, dims=TEXT), epochs=8)
    kept, summary = train(sets, start, epochs=0)
    assert (summary["epoch"], summary["history"], summary["best"]) == (0, [], summary["start"])
    assert "start" not in first
    torch.testing.assert_close(*(logits(model, sets["dev"].dialogues) for model in (kept, start)))
    assert train(sets, start, epochs=2, lr=1, class_weights={"joy": 1e9})[1]["epoch"] == 0
    assert train(sets, start, epochs=8)[1]["epoch"] > 0
    # Another start is another run, and does not resume this one.
    other = replace(start, labels=start.labels[::-1])
    assert train(sets, other, epochs=0)[1]["start"] != summary["start"]


def test_there_must_be_something_to_start_from():
    with pytest.raises(UserError, match=r"train\.epochs is 0"):
        train(make_graphs(), epochs=0)
    with pytest.raises(UserError, match=r"reads text \(3 wide\), and this corpus gives audio"):
        train(make_graphs(), new_model({"text": 3}, name="no-context"))


def test_a_start_is_a_candidate_with_its_pool_as_it_came():
    sets, start = make_graphs(signal=1), new_model(correction=True)
    start.network.get_buffer(
        next(n for n, _ in start.network.named_buffers() if "share" in n)
    ).fill_(0.5)
    design = ModelSettings(**start.design())
    kept, _ = train_model(
        sets["train"], sets["dev"], design, TrainSettings(epochs=0), 0, start=start
    )
    torch.testing.assert_close(
        logits(kept, sets["dev"].dialogues), logits(start, sets["dev"].dialogues)
    )


@pytest.mark.parametrize("settings", [{"name": "no-context"}, {"correction": True}])
def test_new_labels_change_no_answer_until_they_are_trained(settings):
    sets = make_graphs(signal=2)
    design, recipe = ModelSettings(width=20, **settings), TrainSettings(lr=1e-2, epochs=3)
    start, _ = train_model(sets["train"], sets["dev"], design, recipe, 0)
    model = StoredModel.new(design, DIMS, ["awe", "joy", "neutral", "pride"])
    take_weights(model, start)
    before, after = (logits(m, sets["dev"].dialogues) for m in (start, model))
    assert after.argmax(dim=1).tolist() == (before[:, 1:].argmax(dim=1) + 1).tolist()
