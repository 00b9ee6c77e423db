# Include this file, and set REVIEW_LEDGER_URL and REVIEW_LEDGER_TOKEN as variables of the project.
spec:
  inputs:
    source:
      description: Where pip finds Review Ledger, such as git+https://HOST/PATH@TAG.
    options:
      description: Further options of `review`, such as `--report lint.sarif`.
      default: ""
---
review-ledger:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    SOURCE: $[[ inputs.source ]]
    OPTIONS: $[[ inputs.options ]]
  before_script:
    - pip install --quiet "$SOURCE"
  script:
    - target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
    - git fetch --quiet origin "+refs/heads/$target:refs/remotes/origin/$target"
    - review-ledger ci $OPTIONS
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
