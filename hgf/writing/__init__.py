"""Writing: a `Result` becomes a file, which reading takes back whole."""
