"""Labelling: a model gives each turn of a `Conversation` an emotion."""
