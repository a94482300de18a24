- id: agentc-check
  name: agentc check
  description: Fails on a mistake in a spec, on stale generated code and on a type error.
  entry: agentc check --format concise
  language: python
  # A spec can use any file of the project, and a deleted file would match no pattern.
  always_run: true
  pass_filenames: false
