"""One module for each DVC stage: it reads its parameters, calls hgf and writes its outputs."""

import sys

try:
    from hgf.compute.runtime import own_process
except ModuleNotFoundError:
    sys.exit(
        f"error: {sys.executable} lacks hgf. Activate hgf's environment, or run `hgf dvc repro`."
    )

own_process()
