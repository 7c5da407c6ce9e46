"""The `graphs` section of params.yaml."""

from pydantic import NonNegativeInt

from hgf.components.settings import Settings


class GraphSettings(Settings):
    window: NonNegativeInt | None = 10
