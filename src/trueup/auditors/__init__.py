"""One package an auditor, all of one shape. `docs/architecture.md` describes it."""

# In the order of a report.
NAMES = ("instructions", "protocol", "roles", "specs", "health", "differential", "recheck")
