import time

import pytest

from reviews.reviewers.commands.linters.calls import calls_in
from reviews.reviewers.commands.linters.reach import reached
from reviews.reviewers.commands.process import Runner

FILES = ["top.js", "src/a.js", "src/deep/b.js", "web/src/c.js", "json/d.js"]


def shell(script):
    return ["sh", "-ec", script]


@pytest.mark.parametrize(
    ("command", "linter", "folder"),
    [
        (["/opt/lint/node_modules/.bin/eslint", "."], "eslint", "."),
        (["npx", "--yes", "-p", "eslint@9", "eslint", "."], "eslint", "."),
        (["node", "node_modules/eslint/bin/eslint.js"], "eslint", "."),
        (["uvx", "--from", "bandit[sarif]", "--with", "ruff", "bandit"], "bandit", "."),
        (["uv", "--directory=api", "run", "ruff@0.17", "check"], "ruff", "api"),
        (["/usr/bin/python3.11", "-m", "flake8"], "flake8", "."),
        (["env", "-C", "web", "CI=1", "bash", "-lc", "cd src; exec semgrep"], "semgrep", "web/src"),
        (
            shell("# it is the linter\n(cd api && ls); cd 'my web' || exit\nA=1 mypy \\\n . 2>&1 | jq ."),
            "mypy",
            "my web",
        ),
        ([*shell('cd "$0" && "$@"'), "api", "golangci-lint", "run"], "golangci-lint", "api"),
        (shell("git ls-files | xargs -r pylint"), "pylint", "."),
        (["npm", "--prefix", "web", "run", "lint"], None, "web"),
        (["claude", "-p", "ruff"], None, "."),
        (["python", "tools/ruff.py"], None, "."),
    ],
)
def test_the_linter_and_its_folder_are_found(command, linter, folder):
    call = calls_in(command)[-1]
    assert (call.linter and call.linter.name, call.folder) == (linter, folder)


@pytest.mark.parametrize(
    ("script", "read"),
    [
        ("eslint", FILES),
        ("eslint -f json --config /etc/hosts --max-warnings 0 .", FILES),
        ("eslint $(git diff --name-only base) > out", FILES),
        ("eslint --quiet src", ["src/a.js", "src/deep/b.js"]),
        ("eslint 'src/**/*.{js,ts}' top.js", ["top.js", "src/a.js", "src/deep/b.js"]),
        ("eslint *.js", ["top.js"]),
        ("eslint . --ignore-pattern=src/", ["top.js", "json/d.js"]),
        ("eslint /srv/other", []),
        ("eslint misspelt", []),
        ("cd web && eslint src", ["web/src/c.js"]),
        ("cd web && gosec ./...", ["web/src/c.js"]),
        ("bandit -r src -x ./src/deep -f json", ["src/a.js"]),
        ("own-linter scan web", ["web/src/c.js"]),
    ],
)
def test_it_reads_what_it_is_pointed_at(tmp_path, script, read):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert reached(calls_in(shell(script))[-1], FILES, Runner(tmp_path, {}, time.monotonic() + 60)) == set(read)
