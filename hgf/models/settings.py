"""The `model` section of params.yaml, and the built-in models."""

from hgf.components.kind import Kind
from hgf.components.settings import Naming

BASELINES = (
    *("no-context", "dialogue-gcn", "dialogue-crn", "mmgcn", "cogmen", "himul-lgg"),
    *("graphcfc", "graphmft", "ga2mif", "gccl", "cold-fusion", "sdt", "dag-erc"),
)
MODELS: Kind = Kind(
    "model.name",
    "Network",
    {"hgf-milag": "hgf.models.hgf_milag"}
    | {name: f"hgf.models.baselines.{name.replace('-', '_')}" for name in BASELINES},
    listed={
        "width": 160,
        "dropout": 0.1,
        "gender": "mid-late",
        "unimodal_graphs": True,
        "multimodal_graph": True,
        "correction": False,
    },
    slow_to_import=True,
)


class ModelSettings(Naming):
    name: str | type = "hgf-milag"  # From Python, it may be the class itself.
