"""Your own models, extractors and corpus readers. `hgf new` writes one to start from."""
