"""What `hgf new` writes: one working component of each kind."""
