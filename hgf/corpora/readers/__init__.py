"""One module for each kind of corpus."""
