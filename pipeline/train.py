"""Train the model with the seed given on the command line."""

import sys

from hgf.data.store import write_json
from hgf.graphs.graphset import GraphSet
from hgf.models.training.trainer import train_seed
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("train") as params:
    seed = int(sys.argv[1])
    train = GraphSet.read(paths.graphs("train"))
    dev = GraphSet.read(paths.graphs("dev"))
    model, summary = train_seed(train, dev, params, seed)
    model.write(paths.model(seed))
    write_json(paths.run(seed), summary)
    write_json(paths.train_seconds(summary), model.train_seconds)
