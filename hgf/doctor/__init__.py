"""`hgf doctor`: a check of this machine, on made-up data, with no download."""
