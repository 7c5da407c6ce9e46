"""Write OUT/bundle from the recipe's workspaces: finish.py english|multilingual OUT.

The graphs saw only a part of the data, so their bundle gets a record of all that any pass saw.
"""

import shutil
import sys
from pathlib import Path

from hgf.bundle.bundle import LEARNT
from hgf.bundle.index import read_index, write_index
from hgf.bundle.learnt import Learnt, write_learnt
from hgf.data.manifest import read_manifest
from hgf.workspace import paths

# Those that it was scored in. Any other is flagged, though the encoder may know it.
LANGUAGES = {
    "english": ["en"],
    "multilingual": ["de", "el", "en", "es", "fr", "hi", "pt", "ro", "ru", "sv", "uk", "zh"],
}

model = sys.argv[1]
out = Path(sys.argv[2])
bundle = out / "bundle"
shutil.copytree(out / "graphs/bundle", bundle, copy_function=shutil.copyfile, dirs_exist_ok=True)
index = read_index(bundle)
manifests = sorted(out.glob(f"*/{paths.MANIFEST}"))
write_learnt(bundle / LEARNT, [Learnt.of(read_manifest(path), {}) for path in manifests])
data = index.data.model_copy(update={"languages": LANGUAGES[model]})
write_index(bundle, index.model_copy(update={"data": data}))
