import pytest

PRINTS = {"app.py": "print('a long line of text')\n"}
STEPS = """
def load(path):
    with open(path, encoding="utf-8") as handle:
        rows = handle.read().splitlines()
    rows = [row.strip() for row in rows if row]
    if not rows:
        raise ValueError("the file holds no rows at all")
    header = rows[0].lower().split(",")
    return header, rows[1:]
"""


SETTINGS = [
    ({}, []),
    ({"pyproject.toml": "[tool.ruff.lint]\nselect = ['T20']\n"}, ["T201 minor"]),
    ({"ruff.toml": "select = ['T20']\nfix = true\nrequired-version = '==0.1.0'\n"}, ["T201 minor"]),
    ({"ruff.toml": "lint.select = ['T20', 'XYZ9', 'E999']\n"}, ["T201 minor"]),
    ({"ruff.toml": "extend = 'ci/base.toml'\n", "ci/base.toml": "lint.select = ['T20']\n"}, ["T201 minor"]),
    ({"ruff.toml": "lint.select = ['T20']\n".encode("utf-16")}, ["T201 minor"]),
    ({"ruff.toml": "lint.select = ['T20']\nlint.per-file-ignores = {'app.py' = ['T20']}\n"}, []),
    ({"setup.cfg": "[flake8]\nmax-line-length = 20\nignore = W503, E203\n"}, ["E501 nit"]),
]


def test_the_settings_of_the_base_apply(check_each):
    check_each("clean_code", ((PRINTS, base, expected) for base, expected in SETTINGS))


def test_a_file_that_the_settings_exempt_is_not_read(review):
    settings = "extend-exclude = ['old']\nlint.per-file-ignores = {'made_*.py' = ['ALL']}\n"
    head = dict.fromkeys(["app.py", "old/a.py", "made_a.py", "quiet.py"], "# flake8: noqa\nx = 1\n")
    assert review("clean_code", head, {"ruff.toml": settings, "quiet.py": "# flake8: noqa\n"}).read == ["app.py"]


def test_the_change_cannot_loosen_the_settings(found):
    head = {"app.py": "# ruff: noqa\nprint(1)\n", "ruff.toml": "lint.select = []\n"}
    assert found("clean_code", head, {"ruff.toml": "lint.select = ['T20']\n"}) == ["T201 minor"]


def test_the_nearest_settings_win(review):
    base = {"ruff.toml": "lint.select = ['T20']\n", "tools/ruff.toml": "lint.select = ['F']\n"}
    findings = review("clean_code", {"a.py": "print(1)\n", "tools/b.py": "print(1)\n"}, base).report.findings
    assert [seen.path for seen in findings] == ["a.py"]


@pytest.mark.parametrize("settings", ["lint = [", "line-length = 'wide'", "lint.isort = 3", "lint.novel = true"])
def test_unusable_settings_are_named_and_dead_code_is_still_found(review, settings):
    report = review("clean_code", {"app.py": "import os\n"}, {"ruff.toml": settings}).report
    assert [seen.rule for seen in report.findings] == ["F401"]
    assert "ruff.toml" in report.summary and "not used" in report.summary


def test_rules_of_the_other_lenses_are_left_to_them(found):
    assert found("clean_code", {"app.py": "eval(missing)\n"}, {"ruff.toml": "lint.select = ['F', 'S']\n"}) == []


def test_the_projects_own_packages_are_known_when_imports_are_sorted(found):
    base = {"ruff.toml": "lint.select = ['I']\n", "src/shop/__init__.py": ""}
    assert found("clean_code", {"main.py": "import yaml\n\nimport shop\n\nshop.run(yaml)\n"}, base) == []


DEAD = [
    ("import os", ["F401 minor"]),
    ("def main():\n    x = 1", ["F841 minor"]),
    ("def main():\n    return 1\n    print(2)", ["unreachable-code minor"]),
    ("def main():\n    return\n    yield", []),
    ("if False:\n    print(1)", ["unreachable-code minor"]),
    ("def _spare(): ...", ["unused-definition minor"]),
    ("def spare(): ...", ["unused-definition nit"]),
    ("def documented(): ...", []),
    ("@register\ndef _hook(): ...", []),
]


def test_dead_code(check_each):
    base = {"README.md": "Call `documented`.\n"}
    check_each("clean_code", (({"app.py": code + "\n"}, base, expected) for code, expected in DEAD))


@pytest.mark.parametrize("copy", [STEPS, STEPS.replace("handle", "stream").replace("header", "names")])
def test_a_copy_of_an_unchanged_file_is_found(review, copy):
    [seen] = review("clean_code", {"shop/b.py": copy}, {"shop/a.py": STEPS}).report.findings
    assert (seen.rule, seen.path, seen.line, seen.end_line) == ("duplicated-code", "shop/b.py", 2, 8)
    assert "shop/a.py:2" in seen.detail


def test_a_copy_in_the_same_file_is_reported_once(found):
    head = {"a.py": STEPS + STEPS.replace("load", "main")}
    assert found("clean_code", head, {"a.py": STEPS}) == ["duplicated-code minor"]


def test_moved_code_is_no_copy(found):
    assert found("clean_code", {"a.py": "from b import load\nload('')\n", "b.py": STEPS}, {"a.py": STEPS}) == []


def test_a_rule_that_has_a_name_but_no_code(review):
    head = {"test_a.py": "import pytest\n@pytest.fixture(autouse=True)\ndef db(): ...\n"}
    findings = review("clean_code", head, {"ruff.toml": "preview = true\nlint.select = ['ALL']\n"}).report.findings
    assert any("autouse" in seen.rule for seen in findings)
