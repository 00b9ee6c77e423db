- id: review-ledger
  name: Review Ledger
  description: Previews what is staged, and stops the commit if something would block.
  entry: review-ledger review --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
