"""Credentials and literal signing keys in a text. `scan.py` is the way in."""

# With one of these on its line, a match is no secret.
ALLOW_MARKERS = (
    "gitleaks:allow",
    "betterleaks:allow",
    "kingfisher:ignore",
    "trufflehog:ignore",
    "pragma: allowlist secret",
)
