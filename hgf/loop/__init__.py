"""One resumable loop, for the text encoder, the face network and the models."""
