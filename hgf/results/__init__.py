"""Writing: a `Result`, and the files that hold one."""
