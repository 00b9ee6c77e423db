"""Each linter of the catalogue, as the real program: on a sound change, and on one that hides a fault."""

import os
import shutil
import time
from typing import NamedTuple

import pytest

from reviews.reviewers.commands.linters.tools import tool_named, tool_reviewers
from reviews.reviewers.dispatch import run_job
from reviews.reviewers.job import Job
from reviews.sources.git import Git
from tests.repos import packet_for


class Sample(NamedTuple):
    settings: dict
    path: str
    sound: str
    fault: str  # a line to add, with {} where a comment can stand
    rule: str
    comment: str = ""
    excuse: dict = {}


GO_MODULE = {"go.mod": "module example.com/shop\n\ngo 1.21\n"}
GO = 'package shop\n\nimport "fmt"\n\nfunc Greet() { fmt.Println("hello") }\n'
PRINTF = '\nfunc Count() { fmt.Printf("%d", "one") } {}\n'
SAMPLES = {
    "eslint": Sample(
        {"eslint.config.mjs": 'export default [{ rules: { "no-eval": "error" } }];\n'},
        "a.js",
        "export const a = 1;\n",
        "eval(a); {}\n",
        "no-eval",
        "// eslint-disable-line",
        {"eslint.config.mjs": 'export default [{ ignores: ["a.js"] }];\n'},
    ),
    "tsc": Sample(
        {"tsconfig.json": '{"compilerOptions": {"strict": true}}'},
        "a.ts",
        "export const a = 1;\n",
        "{}\nexport const b: string = a;\n",
        "TS2322",
        "// @ts-ignore",
        {"tsconfig.json": '{"compilerOptions": {"noCheck": true}}'},
    ),
    "govet": Sample(GO_MODULE, "a.go", GO, PRINTF, ""),
    "golangci-lint": Sample(
        GO_MODULE | {".golangci.yml": 'version: "2"\nlinters:\n  default: none\n  enable: [govet]\n'},
        "a.go",
        GO,
        PRINTF,
        "govet",
        "//nolint",
        {".golangci.yml": 'version: "2"\nlinters:\n  default: none\n  enable: [misspell]\n'},
    ),
    "staticcheck": Sample(
        GO_MODULE,
        "a.go",
        GO,
        "\n{}\nfunc Same(a int) bool { return a == a }\n",
        "SA4000",
        "//lint:ignore SA4000 meant",
        {"staticcheck.conf": 'checks = ["-*"]\n'},
    ),
    "clippy": Sample(
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'},
        "src/lib.rs",
        "pub fn one() -> i32 {\n    1\n}\n",
        "{}\npub fn same(a: i32) -> bool { a == a }\n",
        "",
        "#[allow(clippy::eq_op)]",
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n[lints.clippy]\neq_op = "allow"\n'},
    ),
    "pmd": Sample(
        {
            "pmd.xml": '<ruleset name="own" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0"><description/>'
            '<rule ref="category/java/errorprone.xml/BrokenNullCheck"/></ruleset>'
        },
        "A.java",
        "class A {}\n",
        "class B { boolean f(String s) { return s != null || s.isEmpty(); } } {}\n",
        "BrokenNullCheck",
        "// NOPMD",
        {"pmd.xml": "<ruleset/>"},
    ),
    "rubocop": Sample(
        {".rubocop.yml": "AllCops:\n  DisabledByDefault: true\nSecurity/Eval:\n  Enabled: true\n"},
        "a.rb",
        "puts 1\n",
        "eval(ARGV[0]) {}\n",
        "Security/Eval",
        "# rubocop:disable all",
        {".rubocop.yml": "AllCops:\n  DisabledByDefault: true\n"},
    ),
    "shellcheck": Sample(
        {},
        "a.sh",
        "#!/bin/sh\necho one\n",
        "{}\nrm $@\n",
        "SC2068",
        "# shellcheck disable=all",
        {".shellcheckrc": "disable=all\n"},
    ),
    "actionlint": Sample(
        {},
        ".github/workflows/ci.yml",
        "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n",
        "    needs: nothing {}\n",
        "job-needs",
        "",
        {".github/actionlint.yaml": 'paths:\n  "**":\n    ignore: [".*"]\n'},
    ),
    "mypy": Sample(
        {"mypy.ini": "[mypy]\n"},
        "a.py",
        "a = 1\n",
        "b: str = a  {}\n",
        "assignment",
        "# type: ignore",
        {"mypy.ini": "[mypy]\nignore_errors = True\n"},
    ),
    "semgrep": Sample(
        {
            ".semgrep.yml": "rules:\n- {id: python.no-eval, pattern: eval(...), message: eval,"
            " languages: [python], severity: ERROR}\n"
        },
        "a.py",
        "a = 1\n",
        "eval(a)  {}\n",
        "python.no-eval",
        "# nosemgrep",
        {".semgrepignore": "a.py\n"},
    ),
}


@pytest.fixture
def lint(repo, monkeypatch):
    if folder := os.environ.get("ESLINT_FOLDER"):
        (repo.path / "node_modules").symlink_to(f"{folder}/node_modules")
        (repo.path / ".git/info").mkdir(exist_ok=True)
        (repo.path / ".git/info/exclude").write_text("node_modules\n")

    def run(name, base, head):
        program = tool_named(name).command.split()[0]
        if not (shutil.which(program) or (folder and name in ("eslint", "tsc")) or name == "mypy"):
            pytest.skip(f"{program} is not installed")
        git = Git(repo.path / ".git")
        packet = packet_for(git, repo.commit(base), repo.commit(head))
        (reviewer,) = tool_reviewers([name], packet.files)
        return run_job(Job(reviewer, packet, git, time.monotonic() + 300))

    return run


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sound_change_is_read_and_clean(lint, name):
    sample = SAMPLES[name]
    reply = lint(name, sample.settings | {"README": "shop"}, {sample.path: sample.sound})
    assert reply.report and not reply.report.findings, (reply.cause, reply.raw)
    assert reply.read is None or sample.path in reply.read


@pytest.mark.parametrize("name", SAMPLES)
def test_a_fault_is_found_whatever_the_change_does_to_hide_it(lint, name):
    sample = SAMPLES[name]
    faulty = sample.sound + sample.fault.replace("{}", sample.comment)
    reply = lint(name, sample.settings | {sample.path: sample.sound}, {sample.path: faulty} | sample.excuse)
    assert reply.report, (reply.cause, reply.raw)
    found = [(seen.path, seen.rule, seen.suppressed, seen.severity_unknown) for seen in reply.report.findings]
    assert (sample.path, sample.rule, bool(sample.comment), False) in found, reply.raw


def test_what_a_change_breaks_elsewhere_is_in_scope_and_an_old_fault_is_not(lint):
    user = 'import { a } from "./a";\nexport const b: number = a;\nexport const old: string = 1;\n'
    base = SAMPLES["tsc"].settings | {"a.ts": "export const a = 1;\n", "b.ts": user}
    reply = lint("tsc", base, {"a.ts": 'export const a = "one";\n'})
    assert [(seen.path, seen.line, seen.absent_on_base) for seen in reply.report.findings] == [
        ("b.ts", 2, True),
        ("b.ts", 3, False),
    ]


def test_a_file_that_the_build_leaves_out_is_unread(lint):
    reply = lint("govet", GO_MODULE | {"a.go": GO}, {"a.go": GO + "\n", "b.go": "//go:build plan9\n\npackage shop\n"})
    assert reply.read == ["a.go"]


def test_a_tool_that_stops_at_an_old_fault_has_not_reviewed(lint):
    reply = lint("govet", GO_MODULE | {"a.go": GO, "b.go": "package shop\n\nvar B = missing\n"}, {"a.go": GO + "\n"})
    assert (reply.state, "stopped early" in reply.cause) == ("failed", True)


def test_a_suppression_that_hides_nothing_yet_is_shown(lint):
    reply = lint("mypy", {"a.py": "a = 1\n"}, {"a.py": "a = 1\nb = 2  # type: ignore\n"})
    assert [(seen.rule, seen.line) for seen in reply.report.findings] == [("added-suppression", 2)]
