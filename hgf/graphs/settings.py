"""The `graphs` section of params.yaml."""

from pydantic import NonNegativeInt

from hgf.components.settings import Settings


class GraphSettings(Settings):
    """`window` is how many utterances on either side each one is joined to. None joins them all."""

    window: NonNegativeInt | None = 10
