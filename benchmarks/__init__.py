"""Speed and memory, as ratios from one run."""

import hgf.graphs  # noqa: F401 (quietens PyTorch Geometric's import)
