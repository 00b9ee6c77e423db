"""Runs rounds through real servers while their processes, database and broker are killed, and checks what is left.

The seed fixes the rounds and the order of the faults. Which process a fault meets at which moment is up to the machine.
"""

import argparse
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.faults import promises
from tests.faults.mishaps import Mishaps
from tests.faults.traffic import OUTCOMES, Bot, Errand, write_policies
from tests.hosts import SETUPS, temporary_site, why_not
from tests.repos import Repo
from tests.serving import eventually


def run(site, rounds, seed, pause):
    chance, runs, host = random.Random(seed), site.folder / "runs", site.host()
    repo = Repo(site.folder / "shop")
    repo.commit({"app.py": "price = 1\n"})
    # A branch for each policy, since the findings of one would follow its commits to the others.
    for policy in OUTCOMES:
        repo.run("checkout", "-q", "-b", policy, "main")
        repo.commit({"app.py": f"price = fetch('{policy}')\n"})
    token = host("token", "create", "bot", "--repo", repo.path).stdout.strip()
    (host.home / "config.toml").write_text("[limits]\nrequests_per_minute = 100_000\n")
    write_policies(host, runs)
    site.join()

    policies = list(OUTCOMES)
    errands = [Errand(n + 1, policies[n % len(policies)], chance.random() < 0.5) for n in range(rounds)]
    chance.shuffle(errands)
    mishaps = Mishaps(site, chance)
    try:
        happened = _run_with_faults(
            errands, Bot(mishaps.server, token, time.monotonic() + 240 + 5 * rounds), mishaps, pause
        )
    finally:
        mishaps.stop()
    with suppress(AssertionError):
        eventually(lambda: not any(promises.left_behind(site)), 10)

    starts, verified = promises.starts_in(runs), host("verify", status=None)
    broken = [*promises.broken_by_rounds(errands), *promises.broken_by_reviewers(starts), *promises.left_behind(site)]
    broken += [verified.stdout] if verified.returncode else []
    broken += [f"This never happened: {one.__name__}." for one in mishaps.all() if not happened[one.__name__]]
    print(f"  outcomes: {_tally(Counter(errand.outcome for errand in errands))}")
    print(f"  {happened.total()} faults: {_tally(happened)}")
    again = sum(len(its) - 1 for its in starts.values())
    print(f"  {len(starts)} commands; {again} more runs of those that were cut off before they had reported")
    if broken:
        print(*(service.log[-6000:] for service in mishaps.started), sep="\n", file=sys.stderr)
    return broken


def _run_with_faults(errands, bot, mishaps, pause):
    """Errands are let in a few at a time, so that every fault meets rounds in every stage."""
    happened, waiting, running, coming = Counter(), list(errands), [], []
    kinds = mishaps.all()
    with ThreadPoolExecutor(len(errands)) as pool:
        while waiting or any(not happened[kind.__name__] for kind in coming):
            for _ in range(min(len(waiting), max(1, min(4, len(errands) // len(kinds))))):
                running.append(pool.submit(bot.run, waiting.pop()))
            time.sleep(mishaps.chance.uniform(0.3, 1.7) * pause)
            coming = coming or mishaps.chance.sample(kinds, len(kinds))
            if not happened[mishaps.kill_busy_worker.__name__]:
                coming.sort(key=lambda kind: kind == mishaps.kill_busy_worker)  # while there surely is one
            mishap = coming.pop()
            happened[mishap.__name__] += _soon(mishap)
            eventually(lambda: sum(not one.done() for one in running) < 16, 300, "rounds to end")
    for errand, future in zip(reversed(errands), running, strict=True):
        if error := future.exception():
            errand.surprises.append(repr(error))
    return happened


def _soon(mishap):
    with suppress(AssertionError):
        return bool(eventually(mishap, 10))
    return False


def _tally(counts):
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items(), key=str)).replace("_", " ")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("setups", nargs="*", metavar="SETUP", help=f"{', '.join(SETUPS)} (default: each in turn)")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=2, help="the mean seconds between faults")
    options = parser.parse_args()
    if unknown := set(options.setups) - set(SETUPS):
        parser.error(f"unknown setup {unknown.pop()}")
    if len(options.setups) != 1:
        same = [f"--{name}={getattr(options, name)}" for name in ("rounds", "seed", "pause")]
        each = [[sys.executable, "-m", "tests.faults", setup, *same] for setup in options.setups or SETUPS]
        return max([subprocess.run(command).returncode != 0 for command in each])
    (setup,) = options.setups
    if reason := why_not(setup):
        return reason
    print(f"{setup}: {options.rounds} rounds, seed {options.seed}", flush=True)
    start = time.monotonic()
    with temporary_site(setup) as site:
        broken = run(site, options.rounds, options.seed, options.pause)
    print(*(f"  BROKEN: {one}" for one in broken), sep="\n", end="\n" if broken else "")
    print(f"  {len(broken)} broken promises, in {time.monotonic() - start:.0f} s")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
