from pydantic import PositiveInt

from reviews.rules.values import Setting


class Limits(Setting):
    diff_bytes: PositiveInt = 50_000_000
    bundle_bytes: PositiveInt = 100_000_000
    diff_files: PositiveInt = 10_000
    diff_lines: PositiveInt = 1_000_000
    report_bytes: PositiveInt = 50_000_000
    report_observations: PositiveInt = 50_000
    report_findings: PositiveInt = 20_000
    report_finding_characters: PositiveInt = 5_000_000
    report_depth: PositiveInt = 100
    reviewers: PositiveInt = 25
    request_bytes: PositiveInt = 2_000_000
    waiting_requests: PositiveInt = 200
    requests_per_minute: PositiveInt = 1_200
    sign_ins_per_minute: PositiveInt = 10
