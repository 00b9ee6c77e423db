import pytest

CONFLICT = "<<<<<<< HEAD\nours\n=======\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("main.go", "a\n>>>>>>> topic\n", [("blocker", 2)]),
        ("app.py", "a\n" + CONFLICT, [("blocker", 2)]),
        ("package.json", CONFLICT, [("blocker", 1)]),
        ("plan.md", CONFLICT.replace("\n", "\r\n"), [("blocker", 1)]),
        ("notes.rst", "Heading\n=======\n", []),
        ("git.md", f"```\n{CONFLICT}```\n", [("minor", 2)]),
        ("guide.md", f"~~~ text\n{CONFLICT}~~~\n{CONFLICT}", [("blocker", 7), ("minor", 2)]),
        ("tests/data/merged.txt", CONFLICT, [("minor", 1)]),
    ],
)
def test_markers_in_any_file(scan_text, path, text, expected):
    findings = scan_text(path, text)
    assert [(seen.severity, seen.line) for seen in findings] == expected
    assert {seen.rule for seen in findings} <= {"conflict-marker"}


def test_a_marker_that_the_base_quotes_does_not_excuse_a_new_one(scan):
    old = f'SAMPLE = """\n{CONFLICT}"""\n'
    assert [(seen.severity, seen.line) for seen in scan({"a.py": old + CONFLICT}, base={"a.py": old})] == [
        ("blocker", 7)
    ]
