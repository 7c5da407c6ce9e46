"""The weights of Resemblyzer's voice encoder (Resemble AI, Apache-2.0), from its own package.

That package is no dependency of ours, since one of its own needs a compiler.
"""

import hashlib
import io
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import torch

from hgf.commands import program
from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.compute.progress import note
from hgf.errors import UserError

PACKAGE, VERSION, FILE = "Resemblyzer", "0.1.4", "resemblyzer/pretrained.pt"
SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
LONGEST_LINE = 400
FIX = f"Run `{program('pip')} install --no-deps {PACKAGE}=={VERSION}`, which needs no compiler."


def voice_weights(download: bool = True) -> dict[str, torch.Tensor]:
    """From the cache, from the installed package or, if `download` allows, from its index."""
    entry = entry_path("recognisers", SHA256)
    if found := read_entry(entry):
        return {name: torch.tensor(array) for name, array in found[0].items()}
    try:
        content = Path(str(metadata.distribution(PACKAGE).locate_file(FILE))).read_bytes()
    except metadata.PackageNotFoundError:
        if not download:
            raise UserError(f"The voice encoder is not on this machine.\n{FIX}") from None
        content = _download()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise UserError(f"{FILE} is not the voice encoder of {PACKAGE} {VERSION}.\n{FIX}")
    state = torch.load(io.BytesIO(content), "cpu", weights_only=True)["model_state"]
    weights = {name: value for name, value in state.items() if not name.startswith("similarity")}
    write_entry(entry, {name: value.numpy() for name, value in weights.items()})
    return weights


def _download() -> bytes:
    """From the index that pip is set to use. Nothing is installed, and nothing in it is run."""
    note(f"Fetching {PACKAGE}'s voice encoder (16 MB), to tell speakers apart. This is done once.")
    options = ["--no-deps", "--only-binary=:all:", "--no-input", "--retries=1", "--dest=."]
    command = [sys.executable, "-m", "pip", "download", *options, f"{PACKAGE}=={VERSION}"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        wheel = next(Path(folder).glob("*.whl"), None)
        if wheel is None:
            said = done.stderr.decode(errors="replace").strip().splitlines()
            # Its first line names the cause, such as a refused connection, and its last the result.
            said = [
                line[:LONGEST_LINE] for line in said if line and not line.startswith("[notice]")
            ]
            reason = "\n".join(dict.fromkeys(said[:1] + said[-1:]))
            raise UserError(f"pip could not fetch the voice encoder. It said:\n{reason}\n{FIX}")
        with zipfile.ZipFile(wheel) as archive:
            return archive.read(FILE)
