"""Run DVC's stages side by side, for flows and for studies."""
