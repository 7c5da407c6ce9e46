"""Training that does not fit in memory ends by naming the setting to lower."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch

from hgf.errors import UserError

# For each weight that is trained: its gradient, Adam's two moments, and the best epoch's copy
COPIES_IN_TRAINING = 4
# What a plain RuntimeError says when the CPU's allocator, cuBLAS, cuDNN or the driver has no room
NO_ROOM = ("DefaultCPUAllocator", "_STATUS_ALLOC_FAILED", "_ALLOCATION_FAILED", "out of memory")


@contextmanager
def advising_on_memory(work: str, fix: str) -> Iterator[None]:
    """If the block runs out of memory, raise a `UserError` that names the `work` and the `fix`."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        says_no_room = any(sign in str(error) for sign in NO_ROOM)
        if says_no_room or isinstance(error, MemoryError | torch.OutOfMemoryError):
            raise UserError(f"{work} ran out of memory.\n{fix}") from error
        raise


def require_room_to_train(model: torch.nn.Module, work: str, fix: str) -> None:
    """Refuse to train a `model` that cannot fit in the host's memory, naming `work` and `fix`.

    The system would kill the process, which would leave it no chance to say why.
    """
    weights = [weight for weight in model.parameters() if weight.is_cpu]
    trained = sum(weight.nbytes for weight in weights if weight.requires_grad)
    least = sum(weight.nbytes for weight in weights) + COPIES_IN_TRAINING * trained
    room = psutil.virtual_memory().total + psutil.swap_memory().total
    if least > room:
        raise UserError(
            f"{work} needs over {least / 1e9:.1f} GB of memory, and this machine has "
            f"{room / 1e9:.1f} GB.\n{fix}"
        )
