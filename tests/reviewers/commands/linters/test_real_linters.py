"""A change cannot excuse itself to real ruff, nor to real ESLint where ESLINT_FOLDER names its installation."""

import os
import sys

import pytest

from reviews.reviewers.commands.command import run_command
from tests.shell_jobs import shell_job

RUFF = ["ruff", "check", "--output-format", "sarif"]
IN_SHELL = " ".join(RUFF)
FAULT = {"src/new.py": "print(missing)\n"}
IGNORES = "lint.ignore = ['F821']\n"
STRICT = "lint.select = ['F']\n"


def review(repo, base, change, command=RUFF):
    repo.commit(base)
    repo.commit(change)
    reply = run_command(shell_job(repo, command), "")
    assert reply.report, reply.cause
    return reply


def found(reply):
    return [(one.path, one.line, one.rule) for one in reply.report.findings]


@pytest.mark.parametrize(
    ("base", "excuse", "command"),
    [
        ({}, {"ruff.toml": "exclude = ['src']\n"}, RUFF),
        ({}, {"src/.ruff.toml": IGNORES}, f"{IN_SHELL} . 2> /dev/null"),
        ({"ruff.toml": STRICT}, {"ruff.toml": IGNORES}, ["env", "A=1", *RUFF]),
        ({"ruff.toml": IGNORES, "src/ruff.toml": STRICT}, {"src/ruff.toml": None}, RUFF),
        ({"pyproject.toml": "[tool.other]\n"}, {"pyproject.toml": f"[tool.ruff]\n{IGNORES}"}, RUFF),
        ({}, {".gitignore": "*.py\n!app.py\n", "src/.ignore": "*\n"}, RUFF),
        ({"ruff.toml": "extend = 'ci/all.toml'\n", "ci/all.toml": STRICT}, {"ci/all.toml": IGNORES}, RUFF),
        ({"ci/lint.toml": STRICT}, {"ci/lint.toml": IGNORES}, [*RUFF, "--config=ci/lint.toml"]),
        ({}, {"ruff.py": "print('[]')\n"}, [sys.executable, "-m", *RUFF]),
        ({"lint.sh": IN_SHELL}, {"lint.sh": "echo []", "ruff.toml": IGNORES}, ["sh", "lint.sh"]),
    ],
)
def test_settings_come_from_the_base(repo, base, excuse, command):
    repo.commit(base | {"app.py": ""})
    repo.write(FAULT)
    repo.run("add", "src")
    repo.commit(excuse)
    reply = run_command(shell_job(repo, command), "")
    assert found(reply) == [("src/new.py", 1, "F821")]
    assert reply.read is None or "src/new.py" in reply.read


def test_a_link_is_no_way_round(repo):
    repo.write({"ci/lint.toml": STRICT})
    (repo.path / "ruff.toml").symlink_to("ci/lint.toml")
    assert found(review(repo, {}, FAULT | {"ci/lint.toml": IGNORES})) == [("src/new.py", 1, "F821")]


def test_the_rest_of_a_shared_file_is_the_changes_own(repo):
    project = "[project]\nname = 'a'\nversion = '1'\nrequires-python = '>={}'\n[tool.ruff]\nline-length = {}\n"
    change = {"pyproject.toml": project.format(3.12, 100), "app.py": "type Price = int\n"}
    reply = review(repo, {"pyproject.toml": project.format(3.9, 90)}, change)
    assert (found(reply), reply.read) == ([], None)


def test_only_the_bases_comments_hide_results(repo):
    base = {"ruff.toml": "lint.select = ['F', 'E501']\n", "a.py": "import os  # noqa\n", "b.py": "# flake8: noqa\n"}
    long = f"print('{'x' * 60}', one, two)  # noqa: F821 (set elsewhere)\n"
    reply = review(repo, base, {"a.py": base["a.py"] + long, "b.py": base["b.py"] + "three\n"})
    assert found(reply) == [("a.py", 2, "F821"), ("a.py", 2, "F821"), ("b.py", 2, "F821")]
    assert [one.suppressed for one in reply.report.findings] == [True, True, False]


def test_what_the_base_excludes_or_the_command_leaves_out_is_unread(repo):
    base = {"api/ruff.toml": "extend-exclude = ['old']\n", "api/gone.py": "x = 1\n"}
    change = dict.fromkeys(["src/a.py", "api/src/a.py", "api/old/a.py", "api/venv/a.py"], "missing\n")
    reply = review(repo, base, change | {"api/gone.py": None}, "cd api && ruff check --select F --output-format rdjson")
    assert (found(reply), sorted(reply.read)) == ([("api/src/a.py", 1, "F821")], ["api/gone.py", "api/src/a.py"])


def test_paths_are_relative_to_the_folder_that_it_ran_in(repo):
    script = """cd web && echo '{"message": "Bug", "location": {"path": "src/a.ts"}}' | sort"""
    reply = review(repo, {"src/a.ts": "", "web/src/a.ts": ""}, {"src/a.ts": "a\n", "web/src/a.ts": "b\n"}, script)
    assert (found(reply), reply.read) == ([("web/src/a.ts", None, "")], ["web/src/a.ts"])


def test_a_failure_says_which_settings_were_the_bases(repo):
    repo.commit({"ruff.toml": "broken ="})
    repo.commit({"ruff.toml": STRICT})
    assert run_command(shell_job(repo, RUFF), "").cause.startswith("With ruff.toml as on the base: It exited")


@pytest.mark.skipif(not os.environ.get("ESLINT_FOLDER"), reason="ESLINT_FOLDER names no installation of ESLint")
def test_eslint_runs_with_the_bases_settings_and_still_reads_the_new_ones(repo):
    modules = f"{os.environ['ESLINT_FOLDER']}/node_modules"
    script = f"cd web && {modules}/.bin/eslint -f {modules}/@microsoft/eslint-formatter-sarif/sarif.js ."
    base = {
        "web/eslint.config.mjs": "import rules from './rules.mjs'\nexport default [{rules}]\nif (false) old\n",
        "web/rules.mjs": "export default {'no-undef': 'error'}\n",
    }
    change = {
        "web/eslint.config.mjs": "export default [{ignores: ['src/']}]\nmisspelt\n",
        "web/rules.mjs": "export default {}\n",
        "web/src/a.js": "/* eslint no-undef: off */\n/*\n  eslint-disable\n*/\nmissing()\n",
    }
    reply = review(repo, base, change, script)
    comments = [("web/src/a.js", line, "added-suppression") for line in (1, 3)]
    assert found(reply) == [("web/eslint.config.mjs", 2, "no-undef"), ("web/src/a.js", 5, "no-undef"), *comments]
    assert reply.read is None
