"""Defaults and limits that the command line shows without loading a model."""

WHISPER = "openai/whisper-small"
MOST_SPEAKERS = 50
