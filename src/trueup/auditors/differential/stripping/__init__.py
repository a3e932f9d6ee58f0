"""Taking a requirement's words out of its code, so that a blind reader can't read them back.

- `tokens` turns a file into names, strings and comments
- `uses`, `codebase` and `ownership` tell which names are the project's own
- `disguise` makes the stand-ins, and `strip` puts them in place
"""
