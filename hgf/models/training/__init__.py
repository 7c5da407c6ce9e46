"""Train a model on graphs."""
