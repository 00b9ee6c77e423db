"""What could hide a fault from the builtins either does not, or leaves the file unread."""

import json

import pytest

UNDEFINED = ["F821 blocker"]
BARE_TUPLE = "try:\n    pass\nexcept ValueError, KeyError:\n    pass\n"
TOO_NEW = ["unsupported-syntax blocker"]


def project(versions):
    return {"pyproject.toml": f'[project]\nrequires-python = "{versions}"\n'}


def test_syntax_is_judged_by_the_oldest_python_of_the_base(check_each):
    app = {"app.py": BARE_TUPLE}
    rows = [
        (app, project(">=3.11"), TOO_NEW),
        (app, project("!=3.9.*, <4, >=3.14"), []),
        (app, project(">=2.7, !=3.0.*"), TOO_NEW),
        (app | project(">=3.14"), project("~=3.11"), TOO_NEW),
        (app, {"pyproject.toml": '[tool.poetry.dependencies]\nrich = "^3.14"\npython = "^3.10"\n'}, TOO_NEW),
        (app, {"setup.cfg": "[options]\npython_requires = >=3.9\n"}, TOO_NEW),
        (app, {"setup.py": "setup(python_requires='>=3.6')\n"}, TOO_NEW),
        (app, {"ruff.toml": "target-version = 'py312'\n"}, TOO_NEW),
        (app, {".python-version": "3.13.1\n"}, TOO_NEW),
        (app, {}, []),
        ({"new/app.py": BARE_TUPLE}, project(">=3.9") | {"new/.python-version": "3.14\n"}, []),
        ({"app.py": '# /// script\n# requires-python = ">=3.14"\n# ///\n' + BARE_TUPLE}, project(">=3.9"), []),
        ({"tests/test_py314.py": BARE_TUPLE}, project(">=3.9"), ["unsupported-syntax minor"]),
        ({"app.py": "def f(x: Later): ...\nclass Later: ...\n"}, project(">=3.9"), UNDEFINED),
        ({"app.py": "print(missing)\n" + BARE_TUPLE}, project(">=3.9") | app, [*UNDEFINED, "unsupported-syntax minor"]),
    ]
    assert check_each("correctness", rows) == {"pyproject.toml"}


def test_a_comment_on_the_base_hides_old_faults_and_no_new_one(check_each):
    comments = [
        "# flake8: noqa",
        "# ruff: noqa",
        "# ruff: noqa: F821",
        "# ruff: disable[F821]",
        "# ruff: file-ignore[F821]",
    ]
    olds = [f"{comment}\nprint(injected)\n" for comment in comments]
    rows = [({"a.py": old + "\n\nprint(missing)\n"}, {"a.py": old}, UNDEFINED) for old in olds]
    rows += [({"a.py": olds[0] + "\n\nprint(injected, 1)\n"}, {"a.py": olds[0]}, ["F821 minor"])]
    rows += [({"a.py": "\n\nos.getcwd()  # noqa\n"}, {"a.py": "import os\n\n\nos.getcwd()  # noqa\n"}, UNDEFINED)]
    assert not check_each("correctness", rows)
    check_each("security", [({"a.py": old + "eval(input())\n"}, {"a.py": old}, ["S307 major"]) for old in olds])


def test_faults_behind_an_added_comment_are_marked_and_stay_apart(review):
    findings = review("correctness", {"a.py": "print(missing is 'a', other)  # noqa\nprint(third)\n"}).report.findings
    assert [(seen.rule, seen.suppressed) for seen in findings] == [
        ("F821", True),
        ("F821", True),
        ("F821", False),
        ("F632", True),
    ]


def test_a_star_import_hides_no_new_name(check_each):
    base = {"prices.py": "from math import *\ndef total(): ...\n"}
    outside = "from library import *\nknown()\n"
    uses = "from prices import *\ntotal()\n\n\n"
    rows = [
        ({"a.py": "from prices import *\ntotal(floor(1))\n"}, base, []),
        ({"a.py": "from prices import *\ntotl()\n"}, base, ["F405 blocker"]),
        ({"a.py": uses + "x = 1\n", "prices.py": "x = 1\n"}, base | {"a.py": uses}, ["F405 blocker"]),
        ({"a.py": outside + "known(1)\n"}, {"a.py": outside}, []),
        ({"a.py": outside + "other()\n"}, {"a.py": outside}, ["F405 major"]),
    ]
    check_each("correctness", rows, lambda seen: seen.absent_on_base and f"{seen.rule} {seen.severity}")


def test_a_rename_hides_nothing(check_each):
    rows = [
        ({"a.txt": None, "a.py": "print(first)\n"}, {"a.txt": "print(first)\n"}, UNDEFINED),
        ({"b.py": None, "b.txt": "x = 2\n"}, {"b.py": "x = 2\n", "main.py": "import b\n"}, ["broken-import blocker"]),
    ]
    assert "b.txt" not in check_each("correctness", rows)
    code = "eval(input())\n"
    check_each("security", [({"tests/a.py": None, "a.py": code}, {"tests/a.py": code}, ["S307 major"])])


def test_gits_settings_in_the_environment_change_nothing(found, monkeypatch):
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    base = {"prices.py": "total = 1\n", "main.py": "from prices import total\n"}
    assert found("correctness", {"prices.py": "amount = 1\n"}, base) == ["broken-import blocker"]


def notebook(*cells, language="python", indent=1):
    text = [{"cell_type": "markdown", "source": ["Not (code\n", "at all"]}, {"cell_type": "code", "source": []}]
    code = [{"cell_type": "code", "outputs": [], "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": text + code, "metadata": {"kernelspec": {"language": language}}}, indent=indent)


def test_a_notebook_is_read_by_the_lines_of_its_file(review):
    cells = [
        "%matplotlib inline\n!pip install \\\n  rich\nfiles = !ls",
        "%%bash\necho $HOME",
        "%%time\nx = await files",
        "x?",
    ]
    head = notebook(*cells, "display(x)\nprint(missing)")
    reply = review("correctness", {"a.ipynb": head}, {"a.ipynb": notebook(*cells, "display(x)")})
    [seen] = reply.report.findings
    assert (seen.rule, seen.severity, seen.absent_on_base, reply.read) == ("F821", "blocker", True, ["a.ipynb"])
    assert head.split("\n")[seen.line - 1].strip() == '"print(missing)"'


@pytest.mark.parametrize("builtin", ["security", "correctness", "ghost_tests", "clean_code"])
def test_code_that_cannot_be_had_is_unread(review, builtin):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
    head = {
        "r.ipynb": notebook("x", language="R"),
        "flat.ipynb": notebook("x", indent=None),
        "cut.ipynb": "{",
        "a.py": pointer,
    }
    reply = review(builtin, {f"tests/{path}": text for path, text in head.items()})
    assert (reply.read, reply.report.findings) == ([], [])
