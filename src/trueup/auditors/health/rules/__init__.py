"""One module for each check of the score: its rules, and a `judge` that gives its verdict."""
