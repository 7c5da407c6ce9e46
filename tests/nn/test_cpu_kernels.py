"""The stand-ins for PyTorch's linear layer and attention."""

import os
import subprocess
import sys

import pytest
import torch
from torch.nn import functional

from hgf.errors import UserError
from hgf.nn.cpu import onednn_linear
from hgf.nn.cpu.onednn_inference import SHORTEST_ATTENDED, attention, fixed_linear
from hgf.nn.cpu.onednn_linear import bf16_products, linear, onednn_gains

needs_onednn = pytest.mark.skipif(not onednn_gains(), reason="oneDNN is not used on this CPU")


@pytest.mark.parametrize(
    ("name", "vectors", "has_call"),
    [("Intel Xeon", "AVX512", True), ("AMD EPYC", "AVX2", True), ("AMD EPYC", "AVX512", False)],
)
def test_the_private_call_is_left_where_it_loses_or_is_absent(monkeypatch, name, vectors, has_call):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": name})
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: vectors)
    monkeypatch.setattr(onednn_linear, "_cpu_gains", onednn_linear._cpu_gains.__wrapped__)
    if not has_call:
        monkeypatch.setattr(torch.ops, "mkldnn", object())
    x, weight = torch.randn(600, 200, requires_grad=True), torch.randn(250, 200)
    assert linear(x, weight).grad_fn.name() == "MmBackward0"


@needs_onednn
@pytest.mark.parametrize(("has_bias", "width"), [(True, 150), (False, 250)])
def test_onednn_gives_pytorchs_values_and_gradients(has_bias, width):
    torch.manual_seed(0)
    wide = [
        torch.randn(shape, requires_grad=True) for shape in ((3, 200, 400), (width, 400), (width,))
    ]
    inputs = [wide[0][..., ::2], wide[1][:, :200], wide[2]][: 2 + has_bias]
    ours, expected = linear(*inputs), functional.linear(*inputs)
    assert "OneDnn" in ours.grad_fn.next_functions[0][0].name()
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(ours)
    gradients = [torch.autograd.grad(out, inputs, direction) for out in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("private", {False, onednn_gains()})
def test_bf16_products_differ_from_fp32_by_rounding_and_only_where_asked(monkeypatch, private):
    monkeypatch.setattr(onednn_linear, "onednn_gains", lambda: private)
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((600, 200), (250, 200), (250,))]
    with bf16_products():
        ours = linear(*inputs)
    exact, direction = linear(*inputs), torch.randn_like(ours)
    torch.testing.assert_close(exact, functional.linear(*inputs), atol=1e-4, rtol=1e-4)
    results = [[out, *torch.autograd.grad(out, inputs, direction)] for out in (ours, exact)]
    errors = [((a - b).norm() / b.norm()).item() for a, b in zip(*results, strict=True)]
    assert ours.dtype == torch.float32
    assert 1e-4 < errors[0] <= max(errors) < 5e-3


@pytest.mark.parametrize("private", {False, onednn_gains()})
@pytest.mark.parametrize("tokens", [1, SHORTEST_ATTENDED])
@pytest.mark.parametrize("in_bf16", [False, True])
def test_fixed_layers_give_pytorchs_values(monkeypatch, private, tokens, in_bf16):
    monkeypatch.setattr(onednn_linear, "onednn_gains", lambda: private)
    torch.manual_seed(0)
    x, weight, bias = torch.randn(tokens, 50), torch.randn(72, 50) / 7, torch.randn(72)
    with torch.autocast("cpu", enabled=in_bf16):
        parts = fixed_linear(weight, bias)(x)
        torch.testing.assert_close(parts, functional.linear(x, weight, bias))
        query, key, value = parts.view(tokens, 3, 2, 12).unbind(1)
        heard = attention(query, key, value)
    shares = (torch.einsum("ihw,jhw->hij", query.float(), key.float()) / 12**0.5).softmax(dim=2)
    expected = torch.einsum("hij,jhw->ihw", shares, value.float())
    torch.testing.assert_close(heard.float(), expected, atol=0.03 if in_bf16 else 1e-5, rtol=0)


@needs_onednn
def test_kernels_for_old_shapes_are_let_go():
    program = """
import torch
from hgf.compute.device import computing
from hgf.nn.cpu.onednn_linear import use_onednn
use_onednn(layer := torch.nn.Linear(256, 256))
with computing():
    for rows in [300, 300, *range(301, 341), 300]:
        layer(torch.ones(rows, 256))
"""
    environment = {name: value for name, value in os.environ.items() if "CAPACITY" not in name}
    environment["ONEDNN_VERBOSE"] = "profile_create"
    log = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    compiled = [
        line for line in log.splitlines() if "cache_miss" in line and "300" in line.split(",")[-2]
    ]
    assert len(compiled) == 2


def test_a_variable_turns_onednn_off(monkeypatch):
    monkeypatch.setattr(onednn_linear, "_cpu_gains", lambda: True)
    x = torch.randn(600, 200, requires_grad=True)
    weight = torch.randn(250, 200)
    monkeypatch.delenv("HGF_ONEDNN", raising=False)
    assert onednn_gains()
    monkeypatch.setenv("HGF_ONEDNN", "0")
    assert linear(x, weight).grad_fn.name() == "MmBackward0"
    assert fixed_linear(weight, torch.zeros(250)).func is functional.linear
    monkeypatch.setenv("HGF_ONEDNN", "no")
    with pytest.raises(UserError, match="HGF_ONEDNN is 'no'"):
        linear(x, weight)
