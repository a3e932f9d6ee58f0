# Runs this checkout's own trueup, from the environment that scripts/test makes.
repos:
  - repo: local
    hooks:
      - id: trueup
        name: trueup
        entry: .venv/bin/trueup hook
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
