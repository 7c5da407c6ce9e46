"""One module for each kind of transcript that is neither a table nor plain typed text.

Each has `recognises(source)`, which knows its own files, and `read(source)`, which gives their
turns in the file's order. `hgf.transcripts.readers` lists them.
"""
