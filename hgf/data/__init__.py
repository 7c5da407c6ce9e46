"""Utterances, and the files that hold them and their arrays."""
