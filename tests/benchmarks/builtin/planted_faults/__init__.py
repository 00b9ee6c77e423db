"""The kinds of fault that are planted in real commits."""

from reviews.rules.vocabulary import SCANNER
from tests.benchmarks.builtin.planted_faults import in_code, in_tests

BLOCKER, SERIOUS, SMALL = {"blocker"}, {"blocker", "major"}, {"minor", "nit"}

# The reviewer that has to catch each kind, and the severities that fit it.
KINDS = {
    "unsafe call": ("security", in_code.statement_from(in_code.UNSAFE), SERIOUS),
    "secret": (SCANNER, in_code.secret, SERIOUS),
    "misspelt name": ("correctness", in_code.misspelt_name, BLOCKER),
    "other certain crash": ("correctness", in_code.statement_from(in_code.CRASHES), BLOCKER),
    "likely bug": ("correctness", in_code.statement_from(in_code.BUGS), SERIOUS),
    "syntax error": ("correctness", in_code.syntax_error, BLOCKER),
    "conflict marker": (SCANNER, in_code.conflict, BLOCKER),
    "removed import": ("correctness", in_code.removed_import, BLOCKER),
    "renamed, still imported": ("correctness", in_code.renamed_function, BLOCKER),
    "new required parameter": ("correctness", in_code.new_parameter, BLOCKER),
    "no assertion": ("ghost_tests", in_tests.rewritten_test(in_tests.without_assertions), SERIOUS | SMALL),
    "cannot fail": ("ghost_tests", in_tests.rewritten_test(in_tests.with_vacuous_assertions), SERIOUS),
    "only the mock": ("ghost_tests", in_tests.mock_only_test, SERIOUS),
    "swallowed assertion": ("ghost_tests", in_tests.rewritten_test(in_tests.with_swallowed_assertions), SERIOUS),
    "newly skipped": ("ghost_tests", in_tests.rewritten_test(in_tests.skipped), SERIOUS),
    "JavaScript ghost test": ("ghost_tests", in_tests.script_test, SERIOUS),
    "lint settings": ("clean_code", in_code.lint_violation, SMALL),
    "dead code": ("clean_code", in_code.dead_code, SMALL),
    "duplicated code": ("clean_code", in_code.copied_function, SMALL),
}
