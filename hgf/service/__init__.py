"""`hgf app`: one page and an HTTP API, over one loaded model."""
