"""The memory of a whole `review` with the builtins, on a change to 769 files of Django's own source.

    python -m tests.benchmarks.real_change

The change adds a function to each file. Then it is made again to files of ten times the length, in which the source
is followed by nine copies of itself, each inside a class.
"""

import ast
import textwrap
from pathlib import Path

import django

from tests.benchmarks.figures import review_cost, state
from tests.hosts import temporary_site
from tests.repos import Repo

FILES = 769


def django_source():
    root = Path(django.__file__).parent
    texts = {path.relative_to(root.parent).as_posix(): path.read_text() for path in sorted(root.rglob("*.py"))}
    # The builtins do not read a file of over a megabyte.
    return {path: text for path, text in texts.items() if len(text) < 80_000}


def lengthened(text, times):
    code = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    definitions = textwrap.indent("\n\n".join(map(ast.unparse, code)) or "pass", "    ")
    return text + "".join(f"\n\nclass Copy{n}:\n{definitions}\n" for n in range(1, times))


def cost(site, times):
    source, repo = django_source(), Repo(site.folder / f"django-{times}")
    chosen = sorted(source, key=lambda path: -len(source[path]))[:FILES]
    texts = {path: lengthened(source[path], times) for path in chosen}
    repo.commit(source | texts)
    repo.branch("change")
    added = "\n\ndef total_{0}(prices):\n" + "".join(f"    prices = [p + {n} for p in prices]\n" for n in range(5))
    repo.commit({path: text + added.format(n) + "    return prices\n" for n, (path, text) in enumerate(texts.items())})
    taken = review_cost(site.host(), repo, "--accept", "--waive-size", "a benchmark", status=(0, 1))
    assert "before its deadline" not in taken.output
    return taken, f"{sum(map(len, texts.values())) / 1e6:.1f} MB of code, {taken.cpu:.0f} s of CPU"


def main():
    with temporary_site() as site:
        real, detail = cost(site, 1)
        state(f"builtins on {FILES} real Python files", real.megabytes, 400, detail, unit=" MB")
        long, detail = cost(site, 10)
        state("the same files, ten times as long", long.megabytes, 400, detail, unit=" MB")
        state("  its memory, against the real files'", long.megabytes / real.megabytes, 1.5, "")


if __name__ == "__main__":
    main()
