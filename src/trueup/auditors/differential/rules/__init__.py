"""The rules. Each is a function of a `Survey`."""
