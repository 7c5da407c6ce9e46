"""ONNX Runtime, which by default sends usage reports to its maker, with a lasting device id."""

from types import ModuleType

from hgf.compute.runtime import environment


def import_onnx_runtime() -> ModuleType:
    """Import it with reports off. The first import decides, so call this before a library does."""
    with environment({"ORT_DISABLE_TELEMETRY": "1"}):
        import onnxruntime

    return onnxruntime
