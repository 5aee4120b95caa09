- id: polyglot-parity
  name: polyglot-parity
  description: Runs each implementation on the cases that its stamps no longer cover.
  entry: polyglot-parity check --changed
  # The command on PATH, since the pipelines need the project's own libraries.
  language: system
  # The stamps know what changed, deletions included.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
