import numpy as np
import pytest
import torch
from torch.nn import functional

from hgf.components.settings import read_section
from hgf.errors import UserError
from hgf.graphs.batching import collate
from hgf.graphs.graph import Graph
from hgf.graphs.graphset import GraphSet
from hgf.models.loss import emotion_loss
from hgf.models.training.from_corpus import batch_size_for, class_weights_for, epochs_for
from hgf.models.training.settings import TrainSettings
from tests.dialogues import make_graphs
from tests.models.networks import new_model
from tests.training.test_trainer import train


@pytest.mark.parametrize(
    ("dialogues", "length", "expected"),
    [
        (3, 10, (1, 200)),
        (66, 10, (5, 186)),
        (1038, 10, (32, 79)),
        (43_000, 1, (256, 16)),
        (11_000, 8, (32, 10)),
        (100, 300, (7, 26)),  # Each long dialogue is a step.
    ],
)
def test_batch_size_and_epochs_fit_the_corpus(dialogues, length, expected):
    graphs = GraphSet([Graph(num_nodes=length)] * dialogues, [""] * dialogues * length, [], {})
    auto, fixed = TrainSettings(), TrainSettings(batch_size=7, epochs=3)
    assert (batch_size_for(auto, graphs), epochs_for(auto, graphs)) == expected
    assert (batch_size_for(fixed, graphs), epochs_for(fixed, graphs)) == (7, 3)


def test_the_summary_has_the_numbers_that_were_used(capsys):
    _, summary = train(make_graphs(dialogues=20), batch_size="auto", epochs="auto", patience=1)
    assert (summary["settings"]["batch_size"], summary["settings"]["epochs"]) == (2, 200)
    assert "was the last" not in capsys.readouterr().err


def test_a_run_that_ends_on_its_best_epoch_says_so(capsys):
    train(make_graphs(dialogues=16, signal=3), epochs=6)
    assert "The best epoch was the last" in capsys.readouterr().err


def test_balanced_weights_give_every_class_the_same_total():
    graphs = make_graphs()["train"]
    weights = class_weights_for(TrainSettings(class_weights="balanced"), graphs)
    np.testing.assert_allclose(
        weights.numpy() * np.bincount(graphs.classes()), len(graphs.keys) / 3, 1e-6
    )


def test_class_weights_are_pytorchs():
    batch = collate(make_graphs()["train"].dialogues)
    batch.y[0], batch.class_weights = -1, torch.tensor([0.01, 0.02, 0.005])
    output = new_model(name="no-context").network(batch)
    logits = output.emotion["fused"].logits
    expected = functional.cross_entropy(logits, batch.y, batch.class_weights, ignore_index=-1)
    torch.testing.assert_close(emotion_loss(output, batch), expected)


def test_a_heavy_label_is_answered_more_often():
    sets = make_graphs(dialogues=16)
    model, _ = train(sets, epochs=1, batch_size=2, class_weights={"Joy": 50})
    assert set(model.predict(sets["dev"].dialogues).probabilities.argmax(axis=1)) == {1}
    with pytest.raises(UserError, match=r"names 'glee'.*anger, joy, neutral"):
        train(sets, class_weights={"glee": 2})


@pytest.mark.parametrize(
    ("key", "value", "advice"),
    [
        ("class_weights", {"joy": -1}, "none, balanced, or weights above 0"),
        ("class_weights", [1, 2], "none, balanced, or weights above 0"),
        ("batch_size", 0, "auto, or a whole number"),
        ("epochs", "many", "auto, or a whole number"),
    ],
)
def test_a_wrong_value_is_told_every_choice(key, value, advice):
    with pytest.raises(UserError, match=f"train.{key} is .*{advice}"):
        read_section({"train": {key: value}}, "train", TrainSettings)


def test_labels_that_yaml_reads_as_numbers_can_be_weighed():
    assert TrainSettings(class_weights={1: 2}).class_weights == {"1": 2}
