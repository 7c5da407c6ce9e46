"""Dialogues as graphs."""
