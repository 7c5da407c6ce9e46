"""From many results to findings: a summary, a sample to label, and agreement between people."""
