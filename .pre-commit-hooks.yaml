# Hooks for https://pre-commit.com. docs/guides/ci.md shows how to use them.
#
# Both run for every commit, since pre-commit does not count a deleted file as changed, and deleting a migration or a
# schema is what the check is there to catch.
- id: schemagen
  name: schemagen check
  description: Checks the staged schemas and migrations, with a schemagen that pre-commit builds.
  entry: schemagen check --staged
  language: swift
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: schemagen-system
  name: schemagen check
  description: Checks the staged schemas and migrations, with the schemagen in your PATH.
  entry: schemagen check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
