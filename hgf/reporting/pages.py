"""Fill an HTML template. Every value is escaped."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render_page(template: str, **values: Any) -> str:
    """The template of this name, from this folder, filled with `values`."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**values)


def script_hash(script: str) -> str:
    """What follows `sha256-` in a Content-Security-Policy that lets this script run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
