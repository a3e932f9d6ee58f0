"""One package an auditor. Each holds the same four things, which the engine loads by name:

- `__init__.py`: `has_work(context)`, which must be quick and import nothing heavy
- `audit.py`: `RULES`, and `audit(context)`, which returns an `Outcome`
- `settings.py`: `Settings`, the model of its table in the configuration
- `examples.toml`: a before and after for each rule
"""
