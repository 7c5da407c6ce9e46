"""Write a working component for the user to change."""

import keyword
import re
from pathlib import Path

from hgf.data.store import write_text
from hgf.errors import UserError
from hgf.workspace.parameters import KINDS


def write_component(kind: str, name: str) -> tuple[Path, str]:
    """Write plugins/`name`.py, and give its path and the parameter that selects it."""
    if kind not in KINDS:
        raise UserError(f"There is no kind '{kind}'. Choose from {', '.join(KINDS)}.")
    stem = name.removesuffix(".py")
    word = stem.replace("-", "_")
    if not word.isidentifier() or word.startswith("_") or not word.isascii():
        raise UserError(f"'{name}' cannot name a file of code. Use letters, digits and _.")
    path = Path("plugins", f"{stem}.py")
    if path.exists():
        raise UserError(f"{path} exists. Choose another name.")
    template = Path(__file__).with_name("templates").joinpath(f"{kind}.py").read_text("utf-8")
    title = "".join(part[:1].upper() + part[1:] for part in word.split("_"))
    if keyword.iskeyword(title) or re.search(rf"\b{title}\b", template):  # Taken in that file
        title = f"My{title}"
    write_text(path, template.replace("class Example(", f"class {title}("))
    return path, KINDS[kind].key
