"""Faster ways to run the same layers on a CPU."""
