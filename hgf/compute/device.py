"""The device that networks run on, and the precision that they train in."""

import os
import platform
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, Literal

import torch

from hgf.compute.progress import note
from hgf.compute.runtime import environment
from hgf.errors import UserError

Precision = Literal["auto", "fp32", "bf16"]
VARIABLES = {
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",  # Without it, cuBLAS's results vary between runs.
    # Batches differ in shape. With the default of 1,024, oneDNN's kept kernels scatter through
    # the heap and stop its reuse, so memory grows until a long fine-tuning is killed.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
}


def pick_device() -> torch.device:
    """`HGF_DEVICE` if set, else CUDA where there is one, else the CPU."""
    name = os.environ.get("HGF_DEVICE")
    if name == "cpu":
        return torch.device(name)
    count = _count_gpus()
    name = name or ("cuda" if count else "cpu")
    usable = ["cpu", *(f"cuda:{index}" for index in range(count))]
    if name not in usable and f"{name}:0" not in usable:
        raise UserError(f"HGF_DEVICE is '{name}'. This machine has: {', '.join(usable)}.")
    if name != "cpu":
        _require_kernels(torch.device(name))
    return torch.device(name)


def _count_gpus() -> int:
    """Count the usable GPUs, and tell the user why if there is one that PyTorch cannot use.

    PyTorch only warns of a driver that is too old, and would leave hours of work to the CPU.
    """
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    if warned and not available:
        _explain(" ".join(str(warned[0].message).split()))
    return torch.cuda.device_count() if available else 0


@cache
def _explain(fault: str) -> None:
    note(f"The GPU cannot be used, so work runs on the CPU. Update its driver. {fault}")


def _require_kernels(device: torch.device) -> None:
    """Refuse an NVIDIA GPU that is older than any for which this PyTorch was built."""
    if not torch.version.cuda:  # A ROCm build, whose names such as gfx90a have no order
        return
    major, minor = torch.cuda.get_device_capability(device)
    # The names are like sm_75, sm_90a and compute_120.
    built = [int(name.split("_")[1].rstrip("af")) for name in torch.cuda.get_arch_list()]
    if built and 10 * major + minor < min(built):
        raise UserError(
            f"This PyTorch has no kernels for the {torch.cuda.get_device_name(device)} "
            f"(sm_{major}{minor}; it starts at sm_{min(built)}). Install a build for an older "
            "CUDA, or set HGF_DEVICE=cpu."
        )


@contextmanager
def computing() -> Iterator[None]:
    """Set PyTorch up for hgf's work, and afterwards leave it, and its random state, as it was."""
    device = pick_device()
    gpus = range(torch.cuda.device_count()) if device.type == "cuda" else []
    with environment(VARIABLES), torch.random.fork_rng(gpus), ExitStack() as stack:
        if device.type == "cuda":
            stack.enter_context(deterministic())
            # After 2.11, PyTorch gives some small products to Triton, which needs a C compiler.
            native = getattr(torch.backends, "python_native", None)
            if native is not None:
                stack.enter_context(native.triton.disabled())
            # cuDNN would give fp32 convolutions and GRUs a 10-bit mantissa, and vary its kernels.
            for flag in ("allow_tf32", "benchmark"):
                before = getattr(torch.backends.cudnn, flag)
                stack.callback(setattr, torch.backends.cudnn, flag, before)
                setattr(torch.backends.cudnn, flag, False)
        yield


@contextmanager
def deterministic() -> Iterator[None]:
    """Allow only operations whose results repeat exactly, for as long as the block runs."""
    options: Any = torch.utils.deterministic
    mode_before = torch.get_deterministic_debug_mode()
    fill_before = options.fill_uninitialized_memory
    torch.set_deterministic_debug_mode("error")
    options.fill_uninitialized_memory = False  # It costs time, and we read no such memory.
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode_before)
        options.fill_uninitialized_memory = fill_before


def resolve_precision(precision: Precision, device: torch.device) -> Precision:
    """Settle `auto`: it is bf16 only where `device` has that, since emulating it is far slower."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        with torch.cuda.device(device):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities = torch.cpu.get_capabilities()
        native = bool(abilities.get("amx_bf16") or abilities.get("avx512_bf16"))
    return "bf16" if native else "fp32"


def autocast(precision: Precision, device: torch.device) -> torch.autocast:
    """A block in which `device` computes in `precision`, which must already be resolved."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16")


def describe_hardware(device: torch.device) -> str:
    """The name of the GPU, or of the CPU with its vector instructions."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name} CPU, {torch.backends.cpu.get_cpu_capability()}"
