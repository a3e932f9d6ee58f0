# Each hook lists the change itself: pre-commit passes no deleted file, and splits long lists.
- id: trueup
  name: trueup
  description: Stop a commit that makes agent instructions, roles or requirements untrue.
  entry: trueup hook
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-protocol
  name: trueup protocol
  description: Hold instruction files to a shared rule book.
  entry: trueup hook --only protocol
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-roles
  name: trueup roles
  description: Check role templates against their routing graph.
  entry: trueup hook --only roles
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-specs
  name: trueup specs
  description: Check requirements against the tasks and code that cite them.
  entry: trueup hook --only specs
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-health
  name: trueup health
  description: Stop a commit that adds a secret or a vulnerable version.
  entry: trueup hook --only health
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-differential
  name: trueup differential
  description: Ask a model whether the touched requirements and their code mean the same.
  entry: trueup differential --hook
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [manual]
  minimum_pre_commit_version: "3.2.0"
