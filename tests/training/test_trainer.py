import pytest
import torch
from sklearn.metrics import f1_score

from hgf.compute.device import resolve_precision
from hgf.errors import UserError
from hgf.graphs.batching import collate
from hgf.models.settings import ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from tests.dialogues import make_graphs


def train(sets, seed=0, **settings):
    settings = TrainSettings(
        **{"lr": 1e-2, "batch_size": 8, "precision": "fp32", "modality_dropout": 0} | settings
    )
    return train_model(sets["train"], sets["dev"], ModelSettings(width=20), settings, seed)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_it_learns_and_keeps_the_best_dev_epoch(precision):
    sets = make_graphs(dialogues=16, signal=2)
    model, summary = train(sets, epochs=30, patience=4, precision=precision)
    scores = [epoch["dev_weighted_f1"] for epoch in summary["history"]]
    assert summary["epoch"] == len(scores) - 4
    predicted = model.predict(sets["dev"].dialogues).probabilities.argmax(axis=1)
    kept = f1_score(sets["dev"].classes(), predicted, average="weighted")
    assert kept == pytest.approx(max(scores)) == scores[summary["epoch"] - 1]
    assert kept > 0.8


def test_a_tie_on_dev_goes_to_the_lower_dev_loss():
    _, summary = train(make_graphs(dialogues=16, signal=9), epochs=25)
    perfect = [epoch for epoch in summary["history"] if epoch["dev_weighted_f1"] == 1]
    assert perfect[0]["epoch"] < summary["epoch"]
    assert summary["best"]["dev_loss"] == min(epoch["dev_loss"] for epoch in perfect)


def test_gender_stays_at_chance_on_noise():
    sets = make_graphs(dialogues=120, length=10)
    model, _ = train(sets, epochs=6, batch_size=32)
    batch = collate(sets["test"].dialogues)
    for head in model.network.eval()(batch).gender.values():
        assert (head.logits.argmax(1) == batch.gender).float().mean() < 0.58


def test_a_resumed_run_ends_as_an_unbroken_one(interrupt_after):
    sets = make_graphs(signal=1)
    settings = {"epochs": 5, "modality_dropout": 0.3}
    unbroken, expected = train(sets, **settings)
    saves = interrupt_after(3)
    with pytest.raises(KeyboardInterrupt):
        train(sets, **settings)
    resumed, summary = train(sets, **settings)
    assert (saves, summary) == ([1, 2, 3, 4, 5, 5], expected)
    assert train(sets, **settings)[1] == expected
    assert len(saves) == 6
    torch.testing.assert_close(
        resumed.network.state_dict(), unbroken.network.state_dict(), atol=0, rtol=0
    )


def test_seeds_differ():
    first, second = (train(make_graphs(), seed, epochs=1)[1] for seed in (0, 1))
    assert first["history"] != second["history"]


def test_divergence_names_the_setting():
    with pytest.raises(UserError, match=r"Lower train\.lr"):
        train(make_graphs(), epochs=5, lr=1e30)


@pytest.mark.parametrize(
    ("abilities", "expected"), [({"avx2": True}, "fp32"), ({"amx_bf16": True}, "bf16")]
)
def test_auto_precision_follows_the_hardware(monkeypatch, abilities, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: abilities)
    assert resolve_precision("auto", torch.device("cpu")) == expected
