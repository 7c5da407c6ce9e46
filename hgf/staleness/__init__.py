"""Digests of code and of files, which tell when earlier work is stale."""
