"""How many of the callers of what a commit changes reach a model's brief.

    pip install jedi
    python -m tests.benchmarks.callers CLONE...

The truth is jedi's, which resolves names by their types where the ledger goes by the name: each call, in the
repository, of a function or method that has a changed line. A call on an added line is left out: the diff shows it.
The brief holds a call with its code or, where that has no room, by its file and line. The two are stated apart.
"""

import ast
import io
import statistics
import tarfile
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from reviews.reviewers.briefing.related import with_related
from reviews.reviewers.job import Job
from reviews.rules.policy.reviewer import Reviewer
from tests.benchmarks.builtin.commits import packets, parse_arguments


def changed_names(tree, file):
    """The line and column of each changed function's name. For a constructor it is its class's."""
    for owner in [tree, *(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))]:
        for node in (node for node in owner.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
            if any(first <= node.end_lineno and node.lineno <= last for first, last in file.ranges):
                named = owner if node.name == "__init__" and owner is not tree else node
                keyword = {ast.ClassDef: "class ", ast.FunctionDef: "def ", ast.AsyncFunctionDef: "async def "}
                yield named.lineno, named.col_offset + len(keyword[type(named)])


def true_callers(git, packet, folder):
    import jedi

    with tarfile.open(fileobj=io.BytesIO(git.run("archive", packet.head))) as archive:
        archive.extractall(folder, filter="data")
    project = jedi.Project(folder, added_sys_path=[folder / "src"])
    added = {(file.path, n) for file in packet.files for first, last in file.ranges for n in range(first, last + 1)}
    for file in packet.files:
        if file.status == "deleted" or not file.path.endswith(".py") or not (folder / file.path).exists():
            continue
        script = jedi.Script(path=folder / file.path, project=project)
        for line, column in set(changed_names(ast.parse((folder / file.path).read_bytes()), file)):
            calls = {
                (str(one.module_path.relative_to(folder)), one.line)
                for one in script.get_references(line, column, include_builtins=False)
                if one.module_path and one.module_path.is_relative_to(folder) and not one.is_definition()
                if one.get_line_code()[one.column + len(one.name) :].startswith("(")
            }
            if calls - added:
                yield calls - added


def all_true_callers(*given):
    return list(true_callers(*given))


def main():
    shares, with_code, found, callers, seconds = [], 0, 0, 0, []
    for git, packet in packets(parse_arguments(__doc__)):
        started = time.monotonic()
        given = with_related(Job(Reviewer(name="bot", remote="bot"), packet, git, started + 600)).packet
        seconds.append(time.monotonic() - started)
        shown = {(one.path, int(line.split()[0])) for one in given.related for line in one.text.splitlines()}
        held = shown | {(path, n) for path, named in given.related_places.items() for n in chain(*named.values())}
        # In a long run jedi loses files from its own cache, so each commit gets a process.
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
            try:
                truth = pool.submit(all_true_callers, git, packet, Path(folder)).result()
            except (SyntaxError, RecursionError) as error:
                print(f"{git.path} {packet.head[:10]}: left out, since its calls cannot be found ({error})")
                continue
        for calls in truth:
            shares.append(len(calls & shown) / len(calls))
            with_code, found, callers = with_code + len(calls & shown), found + len(calls & held), callers + len(calls)
            if calls - held:
                print(f"{git.path} {packet.head[:10]}: {len(calls - held)} of {len(calls)}, as {min(calls - held)}")
        if any(calls - shown for calls in truth):
            print(f"{git.path} {packet.head[:10]}: {sum(len(calls - shown) for calls in truth)} without their code")
    print(f"{found} of {callers} calls are held ({found / callers:.1%})")
    print(
        f"{with_code} with their code ({with_code / callers:.1%}); {statistics.mean(shares):.1%} for the mean function"
    )
    taken = f"{statistics.median(seconds):.2f} s, at most {max(seconds):.1f}"
    print(f"{len(shares)} functions in {len(seconds)} commits; {taken}")


if __name__ == "__main__":
    main()
