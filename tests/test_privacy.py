"""No library that hgf calls reports on its use."""

import os
import subprocess
import sys

import pytest

USES = {
    "speech": "from hgf.speech.activity import *; speech_spans(np.ones(16000))",
    "recogniser": "from hgf.speech.recogniser import *; Recogniser('openai/whisper-tiny')",
    "faces": "from hgf.features.visual.detector import *; YuNet(locate_model())",
}


@pytest.mark.parametrize("use", USES)
def test_onnx_runtime_keeps_no_device_id(use, tmp_path, detector, shared_cache):
    from huggingface_hub.constants import HF_HOME

    variables = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    variables |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": HF_HOME}
    program = f"{USES[use]}; import sys; assert 'onnxruntime' in sys.modules"
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
