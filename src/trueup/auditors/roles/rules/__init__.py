"""The rules, each one function of the `Survey`."""
