"""Train the model with the seed given on the command line."""

import sys
from pathlib import Path

from hgf.components.settings import read_section
from hgf.data.store import write_json
from hgf.graphs.graphset import GraphSet
from hgf.models.adapting import StartSettings, read_start
from hgf.models.settings import ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from hgf.workspace.stage import stage, stamp_content

with stage("train") as params:
    design = read_section(params, "model", ModelSettings)
    settings = read_section(params, "train", TrainSettings)
    train, dev = (GraphSet.read(Path(f"outputs/graphs/{s}.safetensors")) for s in ("train", "dev"))
    seed = int(sys.argv[1])
    start = read_start(read_section(params, "start", StartSettings), train)
    model, summary = train_model(train, dev, design, settings, seed, stamp_content("train"), start)
    model.write(Path(f"outputs/train/seed-{seed}/model.safetensors"))
    write_json(Path(f"outputs/train/seed-{seed}/summary.json"), summary)
