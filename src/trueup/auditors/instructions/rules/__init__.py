"""The rules, grouped by what they read."""
