"""Choosing a GPU that is not here, with PyTorch's answers about it mocked."""

from types import SimpleNamespace

import pytest
import torch

from hgf.compute.device import computing, pick_device
from hgf.errors import UserError


@pytest.fixture
def gpu(monkeypatch):
    def install(cuda, built_for, capability):
        monkeypatch.delenv("HGF_DEVICE")
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built_for)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "card")
        monkeypatch.setattr(torch.cuda, "get_rng_state", lambda _: None)
        monkeypatch.setattr(torch.cuda, "set_rng_state", lambda *_: None)

    return install


def test_a_rocm_gpu_is_used(gpu):
    gpu(None, ["gfx90a", "gfx1100"], (9, 0))
    assert pick_device().type == "cuda"


def test_a_gpu_that_is_too_old_is_refused(gpu):
    gpu("13.0", ["sm_75", "sm_90a", "compute_120"], (6, 1))
    with pytest.raises(UserError, match="sm_61; it starts at sm_75"):
        pick_device()


def test_a_gpu_is_set_up_on_a_pytorch_that_has_no_triton_switch(gpu, monkeypatch):
    gpu("13.0", ["sm_75"], (9, 0))
    monkeypatch.setattr(torch, "backends", SimpleNamespace(cudnn=torch.backends.cudnn))
    with computing():
        assert torch.are_deterministic_algorithms_enabled()
