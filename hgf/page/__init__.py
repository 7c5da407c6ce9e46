"""A result as a web page to work in. The app shows the same editor."""
