import subprocess
import sys

PROGRAM = """
import sys, hgf
turn = {"speaker": "Ann", "text": "That is wonderful news, thank you so much!"}
rows = hgf.load("ready").predict(transcript=[turn])
assert len(rows) == 1
print(*sys.modules)
"""


def test_text_prediction_imports_neither_torchvision_nor_pytorch_geometric():
    imported = set(subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split())
    assert "torch" in imported
    assert not imported & {"torchvision", "torch_geometric"}
