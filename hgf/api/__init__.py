"""The pipeline from Python: what the stages do, in memory, with no DVC."""
