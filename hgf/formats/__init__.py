"""The kinds of file that hold a result. Each module writes rows, and reads them back."""
