"""Complaints about one line of code. Those in a list are one issue; the lists of a line are different issues.

Model-written and model-labelled.
"""

from hypothesis import strategies as st

from reviews.rules.matching.join import Claim
from reviews.rules.record.report import Observation

LINES = [
    [
        ["call has no timeout", "request can hang forever, no timeout is set", "requests.get may block indefinitely"],
        ["token is logged", "The bearer token is written to the log", "Logging the token exposes it"],
        ["token is not validated", "No validation of the token before use"],
    ],
    [
        ["SQL injection via user_id", "Query built with an f-string allows SQL injection", "unsanitized input in SQL"],
        ["user_id may be None", "Missing null check on user_id"],
        ["Query runs once per row (N+1)", "N+1 query inside the loop"],
    ],
    [
        [
            "File handle is never closed",
            "Resource leak: open() without a with block",
            "the file is not closed",
        ],
        ["Path traversal through filename", "filename is attacker-controlled, allowing directory traversal"],
        ["open() has no encoding", "File is opened without an explicit encoding"],
    ],
    [
        ["Off-by-one in the loop bound", "Loop reads past the end of items", "IndexError on the last iteration"],
        ["Variable x has an unclear name", "Rename x to something meaningful"],
    ],
    [
        ["Division by zero when the list is empty", "Empty list raises ZeroDivisionError"],
        ["average() has no docstring", "Missing docstring"],
        ["average() is untested", "No tests for average()"],
    ],
    [
        ["Hard-coded password", "Password is hardcoded in the source", "Credential committed to the repository"],
        ["Password is hashed with MD5", "Weak hash algorithm (md5)"],
    ],
    [
        ["Race condition on the counter", "counter is incremented without a lock", "Increment is not thread-safe"],
        ["counter is never reset", "The counter should be reset between runs"],
    ],
    [
        ["Mutable default argument", "The default list is shared between calls, as it is mutable"],
        ["Missing type annotations", "Add type annotations to the signature"],
        ["Too many arguments", "The function takes too many arguments"],
    ],
    [
        ["Exception is swallowed", "Bare except hides failures", "Errors are silently ignored"],
        ["Retry has no backoff", "Retries immediately, without backoff"],
    ],
    [
        ["Discount is applied twice", "The total subtracts the discount twice"],
        ["Money is held in a float", "Using float for money causes rounding errors"],
        ["Discount can be negative", "A negative discount raises the price"],
    ],
    [
        ["datetime.now() is naive", "Naive datetime ignores the timezone"],
        ["Expiry comparison is inverted", "The expiry check is inverted: expired sessions pass"],
    ],
    [
        ["Missing permission check on delete", "Any user can delete a project: no authorization"],
        ["Delete is not in a transaction", "Wrap the delete in a transaction"],
    ],
    [
        ["Promise is not awaited", "Missing await on save()"],
        ["save() result is unused", "The return value of save() is never used"],
    ],
    [
        ["Cache key omits the tenant", "Tenants share entries because the cache key lacks the tenant id"],
        ["Cache grows without bound", "Unbounded cache, nothing is evicted"],
    ],
    [
        ["Test asserts nothing", "This test has no assertion and always passes"],
        ["Test sleeps for five seconds", "sleep makes the test flaky"],
    ],
    [
        ["shell=True allows command injection", "User input reaches the shell, so commands can be injected"],
        ["Exit code is not checked", "subprocess.run ignores a non-zero exit code"],
    ],
]


def said(title, line=40, path="net.py", **fields):
    return Observation(title=title, path=path, line=line, **fields)


_observations = st.builds(
    said,
    title=st.sampled_from([title for line in LINES[:2] for issue in line for title in issue]) | st.text(max_size=8),
    path=st.sampled_from(["a.py", "a.py", "b.py", None]),
    line=st.none() | st.integers(1, 20),
    end_line=st.none() | st.integers(1, 20),
    severity=st.sampled_from(["blocker", "major", "minor", "nit"]),
    category=st.sampled_from(["", "", "bug", "security", "style"]),
    confidence=st.none() | st.integers(1, 10),
    rule=st.sampled_from(["", "", "R1", "R2"]),
    finding=st.sampled_from([""] * 8 + ["F0", "F1"]),
    criterion=st.sampled_from([None] * 8 + [1, 2]),
)
claim_lists = st.lists(st.tuples(st.sampled_from("abcd"), _observations), max_size=25).map(
    lambda pairs: [Claim(name, seen.model_copy(update={"index": at})) for at, (name, seen) in enumerate(pairs)]
)
