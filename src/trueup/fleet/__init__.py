"""Many repositories: the registry, auditing each, shards, and the report on them all."""
