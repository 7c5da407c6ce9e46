"""One self-contained page, from a template, style sheets and the modules of a script."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

FOLDER = Path(__file__).parent
STYLE_SHEETS = [FOLDER / "style" / f"{name}.css" for name in ("base", "editor", "narrow", "print")]
IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
EXPORT = re.compile(r"^export ", re.MULTILINE)


def assemble(
    template: Path, main_module: Path, more_style: Sequence[Path] = (), **values: Any
) -> str:
    """A page that may run only its own script, and load nothing from another site.

    Args:
        template: It extends frame.html.jinja.
        main_module: Where the script starts.
        more_style: Sheets to follow the editor's.
        values: For the template, which escapes them.
    """
    return _frame(template, main_module, *more_style).render(values)


@cache  # A summary writes a page for each of its recordings.
def _frame(template: Path, main_module: Path, *more_style: Path) -> Template:
    """The template, with its script, style and policy in place."""
    script = "\n".join(_modules(main_module, {}).values())
    style = "\n".join(sheet.read_text("utf-8") for sheet in (*STYLE_SHEETS, *more_style))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "img-src data:; media-src 'self' file: blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'"
    )
    environment = Environment(
        loader=FileSystemLoader([template.parent, FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.globals |= {"script": script, "style": style, "policy": policy}
    return environment.get_template(template.name)


def _modules(path: Path, found: dict[Path, str]) -> dict[Path, str]:
    """Each module's code, after that of its imports. They come to share one scope.

    A page that is opened as a file cannot import, so the modules must be joined.
    """
    path = path.resolve()
    if path not in found:
        code = path.read_text("utf-8")
        for imported in IMPORT.findall(code):
            _modules(path.parent / imported, found)
        found[path] = EXPORT.sub("", IMPORT.sub("", code))
    return found


def _hash(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
