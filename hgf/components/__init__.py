"""Corpus readers, extractors and models: each one class with its own settings, found by name."""
