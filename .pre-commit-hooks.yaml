- id: ppl-check
  name: Check Taverna workflows
  description: Fails on a workflow that is invalid or blocked. Executes none.
  entry: ppl check
  language: python
  files: (?i)\.(t2flow|wfbundle)$
  require_serial: true
