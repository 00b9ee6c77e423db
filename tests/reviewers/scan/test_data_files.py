import pytest


@pytest.mark.parametrize(
    ("path", "text", "line", "cause"),
    [
        ("pyproject.toml", "[project]\nname = shop\n", 2, "TOML: Invalid value"),
        ("Cargo.lock", "a = 1\na = 2\n", 2, "TOML"),
        ("a.toml", "a =\xa01\n", 1, "no-break space"),
        ("config.json", '{\n"a": 1,\n}\n', 2, "a comma follows the last item"),
        ("package.json", '{\n// why\n"a": 1}\n', 2, "JSON"),
        ("tsconfig.json", '{\n/* why\nso */\n"a": 1 "b": 2}\n', 4, "JSON"),
        ("deep.json", "[" * 100_000, 1, "nested too deeply"),
        ("deep.yaml", "[" * 100_000, 1, "nest"),
        ("compose.YML", "a:\n  b: 1\n c: 2\n", 3, "YAML"),
        ("a.yaml", "a: *missing\n", 1, "`*missing`"),
        (".github/workflows/ci.yml", "a: ${{ b }}: c\n", 1, "YAML"),
        ("play.yml", 'a: "{% if b %}{{ c }}{% endif %}"\n\n\n\nd: e: f\n', 5, "YAML"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_new_file_that_does_not_parse_blocks(scan_text, path, text, line, cause):
    [seen] = scan_text(path, text)
    assert (seen.rule, seen.severity, seen.line, seen.absent_on_base) == ("unparsable-file", "blocker", line, True)
    assert cause in seen.title


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tsconfig.build.json", '{"a": "http://b/*", "c": [1,],}\n'),
        (".vscode/settings.json", "// nothing yet\n"),
        ("settings.json", '{\n// why\n"a": 1}\n'),
        ("events.json", '{"a": 1}\n{"a": 2}\n'),
        ("stack.yaml", "a: !Ref b\nc: &d 1\ne: *d\n---\nf: !!python/name:os.system\n"),
        ("chart/templates/a.yaml", "a: {{ .Values.b }}-c\n{{ toYaml .Values.d }}\n"),
        ("state.yaml", "{% for a in b %}\nc: d\n{% endfor %}\n"),
        ("database.yml", "<% if a %>\nb: c\n<% end %>\n"),
        ("application.yml", "version: @project.version@\n"),
        ("task.json", '{"port": ${PORT}, "size": {{ size }}}\n'),
        ("{{cookiecutter.name}}/pyproject.toml", "a = b\n"),
        ("tests/a.json", "{\n"),
        ("parser/testdata/a.yaml", "a: b: c\n"),
        ("examples/invalid.toml", "a\n"),
    ],
)
def test_templates_comments_and_fixtures_are_no_fault(scan_text, path, text):
    assert scan_text(path, text) == []


def test_a_changed_file_is_held_to_what_it_was_on_the_base(scan):
    versions = {
        "pyproject.toml": ("[project]\n", "[project\n"),
        "gains-a-comment.json": ("{}", "// why\n{}"),
        "emptied.json": ("[1]", ""),
        "saved-again.json": ("[2]", "[2]".encode("utf-16")),
        "marked.toml": ("a = 1\n", "a = 2\r\n".encode("utf-8-sig")),
        "wide.json": ("[3]".encode("utf-16"), "[3".encode("utf-16")),
        "tests/compose.yml": ("a: b\n", "a: b: c\n"),
        "tests/fixtures/a.json": ("[4]", "[4"),
        "never-parsed.yaml": ("a: b: c\n", "a: b: d\n"),
        "commented.json": ("// a\n[5]", "// b\n[5,]"),
        "commented-and-broken.json": ("// a\n[6]", "// a\n[6"),
    }
    findings = scan(
        {path: new for path, (_, new) in versions.items()}, base={path: old for path, (old, _) in versions.items()}
    )
    blocked = [
        "commented-and-broken.json",
        "emptied.json",
        "gains-a-comment.json",
        "pyproject.toml",
        "tests/compose.yml",
        "wide.json",
    ]
    assert {seen.path: seen.severity for seen in findings} == dict.fromkeys(blocked, "blocker") | {
        "tests/fixtures/a.json": "minor"
    }


def test_a_part_of_a_file_in_a_bare_diff_is_not_parsed(scan_diff):
    report = scan_diff('--- a/a.json\n+++ b/a.json\n@@ -5 +5 @@\n-"a": 1,\n+"a": 2,\n')
    assert (report.findings, "only the lines of the diff" in report.summary) == ([], True)
