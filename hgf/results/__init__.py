"""A `Result`: a conversation with a model's answers beside it."""
