name: Review Ledger
description: Reviews the change, annotates it, and fails unless it is approved.
inputs:
  server:
    description: The address of your ledger. Without one, the job keeps a ledger of its own.
    default: ""
  token:
    description: A token of that ledger.
    default: ""
  options:
    description: Further options of `review`, such as `--report lint.sarif`.
    default: ""
runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      run: |
        python3 -I -m venv "$RUNNER_TEMP/review-ledger"
        "$RUNNER_TEMP/review-ledger/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Review
      shell: bash
      env:
        REVIEW_LEDGER_URL: ${{ inputs.server }}
        REVIEW_LEDGER_TOKEN: ${{ inputs.token }}
        OPTIONS: ${{ inputs.options }}
      run: |
        read -ra options <<<"$OPTIONS"
        "$RUNNER_TEMP/review-ledger/bin/review-ledger" ci "${options[@]}"
