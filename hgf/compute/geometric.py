"""PyTorch Geometric, whose import takes seconds and so is left until something needs it."""

import warnings
from types import ModuleType


def import_geometric() -> ModuleType:
    """Import it without its warning about `torch.jit`, which users can do nothing about."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
        import torch_geometric

    return torch_geometric
