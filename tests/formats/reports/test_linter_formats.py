import json

import pytest

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import read_report
from reviews.rules.limits import Limits

XML = '<?xml version="1.0" encoding="UTF-8"?>\n<checkstyle version="8"><file name="src/A.java">%s</file></checkstyle>'
ISSUE = {"description": "Too long", "check_name": "length", "location": {"path": "a.rb", "lines": {"begin": 3}}}


def said(raw):
    report = read_report(raw if isinstance(raw, str) else json.dumps(raw), Limits())
    assert report.analyser
    return [(o.path, o.line, "?" if o.severity_unknown else o.severity, o.rule) for o in report.findings]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("a.c:3:5: error: no such name\n    3 | x = y;\n1 error generated.", [("a.c", 3, "major", "")]),
        ("a.c:3:5: warning: unused [-Wunused]\na.c:1:1: note: declared here", [("a.c", 3, "minor", "-Wunused")]),
        ("src/a b.ts(3,5): error TS2322: Wrong type.\r\n", [("src/a b.ts", 3, "major", "TS2322")]),
        (
            "C:\\ci\\a.py:3: error: Wrong type  [assignment]\nFound 1 error in 1 file",
            [("C:\\ci\\a.py", 3, "major", "assignment")],
        ),
        ("# example.com/shop\n./a.go:3:2: unreachable code", [("./a.go", 3, "?", "")]),
        ("a.rb:3:1: C: [Correctable] Style/Foo: Prefer it.", [("a.rb", 3, "nit", "Style/Foo")]),
        (
            XML % '<error line="3" severity="error" message="Bad &amp; old" source="Old"/>',
            [("src/A.java", 3, "major", "Old")],
        ),
        (
            XML % '<error message="Bad" severity="fatal"/><error message="x" severity="ignore"/>',
            [("src/A.java", None, "?", "")],
        ),
        (XML % "", []),
        ([ISSUE | {"severity": "critical"}], [("a.rb", 3, "blocker", "length")]),
        ([ISSUE | {"location": {"path": "a.rb", "positions": {"begin": {"line": 4}}}}], [("a.rb", 4, "?", "length")]),
        (
            [
                {
                    "filePath": "/ci/a.js",
                    "messages": [{"ruleId": "eqeqeq", "severity": 1, "message": "Use ===", "line": 2}],
                }
            ],
            [("/ci/a.js", 2, "minor", "eqeqeq")],
        ),
    ],
)
def test_it_is_read(raw, expected):
    assert said(raw) == expected


@pytest.mark.parametrize(
    ("raw", "refusal"),
    [
        ((XML % '<error line="3" message="Bad"/>')[:-8], MalformedReport),
        (XML % '<error line="three" message="Bad"/>', MalformedReport),
        (XML % '<Error line="3" message="Bad"/>', MalformedReport),
        (XML % "<exception>It cannot be parsed</exception>", FailedReport),
        ("a.go:1:1: one\na.go:2:1: two\npanic: out of memory", FailedReport),
        ("I looked at the change.\npay.py:3: this charges twice\nThe rest is fine.", MalformedReport),
    ],
)
def test_what_is_cut_off_or_failed_is_not_half_read(raw, refusal):
    with pytest.raises(refusal):
        said(raw)
