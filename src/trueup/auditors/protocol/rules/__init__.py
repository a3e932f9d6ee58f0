"""The built-in rules. Those of a user's pack are added by `overview.py`."""
