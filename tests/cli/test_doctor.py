import pytest

from hgf.doctor import checks
from hgf.nn.cpu.gru_steps import GRUSteps
from hgf.nn.graph_conv import GraphConv


@pytest.fixture(autouse=True)
def one_model(monkeypatch):
    """tests/models trains each of the others on the same data."""
    every = dict(checks.checks())
    kept = {name: every[name] for name in ("layers", "hgf-milag", "text encoder", "text adapters")}
    monkeypatch.setattr(checks, "checks", kept.items)
    return kept


def test_the_cpu_passes(hgf):
    output = hgf("doctor")
    assert output.startswith("Device: cpu")
    assert output.count(" ok: ") == 4


@pytest.mark.parametrize(
    ("layer", "method", "spoil"),
    [
        (GraphConv, "forward", lambda result: 1.05 * result),
        (GRUSteps, "backward", lambda result: (-result[0], *result[1:])),
    ],
)
def test_a_broken_layer_fails(hgf, monkeypatch, one_model, layer, method, spoil):
    for name in ("hgf-milag", "text encoder", "text adapters"):
        del one_model[name]
    whole = getattr(layer, method)
    monkeypatch.setattr(layer, method, lambda *given: spoil(whole(*given)))
    assert "Failed: layers" in hgf("doctor")
