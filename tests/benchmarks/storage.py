"""How much a SQLite ledger grows for each round of `review` with the builtins, on Django's own source.

    python -m tests.benchmarks.storage [--tables]

Each figure is the mean of 12 rounds, each on a ticket of its own and on other files, indexes and journal included.
"""

import sqlite3
import sys
from collections import Counter
from contextlib import closing

from tests.benchmarks.figures import review_cost, state
from tests.benchmarks.real_change import django_source
from tests.hosts import temporary_site
from tests.repos import Repo

ROUNDS = 12


def nearest_in_size(source, size):
    return sorted(source, key=lambda path: abs(len(source[path]) - size))


def edits(source, round):
    """A few lines in each of three files of about 30 KB, which makes a diff of about 3.5 KB."""
    for path in nearest_in_size(source, 30_000)[round::ROUNDS][:3]:
        lines = source[path].split("\n")
        returns = [at for at, line in enumerate(lines) if line.strip().startswith("return ") and line.endswith(")")]
        for at in returns[:: max(1, len(returns) // 3)][:3]:
            indent, _, value = lines[at].partition("return ")
            lines[at] = f"{indent}result = {value}\n{indent}return result"
        yield path, "\n".join(lines)


def new_file(source, round):
    path = nearest_in_size(source, 15_000)[round]
    yield path.replace(".py", "_new.py"), source[path]


def bytes_by_table(host):
    with closing(sqlite3.connect(host.home / "ledger.sqlite3")) as database:
        sizes = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY tbl_name"
        return Counter(dict(database.execute(sizes)))


def measure(host, repo, source, change, label, target):
    before, diffs = bytes_by_table(host), 0
    for round in range(ROUNDS):
        files = dict(change(source, round))
        repo.switch("main")
        repo.branch(f"{change.__name__}-{round}-base")
        # A new file must not be a copy of one that is there.
        base = repo.commit({path.replace("_new.py", ".py"): None for path in files if path not in source})
        repo.branch(f"{change.__name__}-{round}")
        repo.commit(files)
        diffs += len(repo.run("diff", base, "HEAD"))
        review_cost(host, repo, "--accept", "--base", base, status=(0, 1))
    grown = bytes_by_table(host) - before
    state(label, grown.total() / ROUNDS / 1000, target, f"its diff is {diffs / ROUNDS / 1000:.1f} KB", unit=" KB")
    for table, size in grown.most_common(8) if "--tables" in sys.argv else ():
        print(f"{size / ROUNDS / 1000:12.1f} KB in {table}")


def main():
    with temporary_site() as site:
        host, repo, source = site.host(), Repo(site.folder / "django"), django_source()
        repo.commit(source)
        host("repo", "add", repo.path)
        measure(host, repo, source, edits, "a round that edits three files", 70)
        measure(host, repo, source, new_file, "a round that adds a file of 15 KB", 45)


if __name__ == "__main__":
    main()
