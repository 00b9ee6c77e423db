"""Driving the real pipeline in the test's own process: real git, real commands as reviewers."""

import json
from functools import cached_property

import tomli_w

from reviews.access import LEDGER, Actor
from reviews.actions.admin.repositories import register_checkout
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.decisions.triage import Amendment, triage_batch
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import GivenReport, Request
from reviews.actions.pipeline.waking import foreground
from reviews.config import load_config
from reviews.policies import named_policy
from reviews.queries.lookup import find_finding, find_round
from reviews.queries.rounds.record import round_record
from reviews.reviewers.dispatch import read_reply
from reviews.rules.vocabulary import ResolutionKind, Route
from reviews.sources.checkout import find_checkout, local_change
from reviews.workers.runner import run_to_rest
from tests.factories import ADMIN, MemberFactory

CLEAN = {"findings": []}
OTHER = "The result is never checked"


def numbered(count, **changed):
    """A file whose line N is `vN = N`, but for those given as `lineN="text"`."""
    return "".join(changed.get(f"line{n}", f"v{n} = {n}") + "\n" for n in range(1, count + 1))


def seen(title="The call has no timeout", line=10, severity="major", path="app.py", **more):
    return {"title": title, "path": path, "line": line, "severity": severity, **more}


def report(*findings, **more):
    return {"findings": list(findings), **more}


def answers(**accepted):
    """An audit: `answers(i1_F1=True)`."""
    return [{"finding": key.replace("_", "-"), "accepted": value, "note": "seen"} for key, value in accepted.items()]


class Desk:
    """app.py has 60 lines, of which the branch changes 10, 30 and 50."""

    def __init__(self, repo, home):
        self.repo, self.home = repo, home
        self.replies = repo.path.parent / "replies"  # commands cannot reach the data folder
        self.lines = {f"line{n}": f"v{n} = fetch({n})" for n in (10, 30, 50)}
        repo.commit({"app.py": numbered(60), "README.md": "# Shop\n"}, "Start")
        repo.branch("change")
        repo.commit({"app.py": numbered(60, **self.lines)}, "Fetch the values")
        self.repository = register_checkout(ADMIN, find_checkout(repo.path))
        self.ticket = 7
        self.use("panel", "a")

    def member(self, name, role, *, bot=False):
        return Actor.of(MemberFactory(username=name, account__is_bot=bot, role=role, role__repository=self.repository))

    lead = cached_property(lambda self: self.member("lead", "lead"))
    teammate = cached_property(lambda self: self.member("teammate", "reviewer"))
    viewer = cached_property(lambda self: self.member("viewer", "viewer"))
    outsider = cached_property(lambda self: self.member("outsider", None))
    bot = cached_property(lambda self: self.member("bot", "reviewer", bot=True))

    def use(self, extends, *reviewers, **settings):
        """Write the policy `test`. A reviewer is a name or a table; by default it prints what `say` gave it."""
        tables = [{"name": one} if isinstance(one, str) else dict(one) for one in reviewers]
        for table in tables:
            if not table.keys() & {"command", "builtin", "model", "remote", "forge"}:
                table.setdefault("checkout", False)
                table["command"] = ["sh", "-c", _SCRIPTED, str(self.replies / table["name"])]
                self.say(table["name"], CLEAN)
        (self.home / "policies").mkdir(exist_ok=True)
        (self.home / "policies" / "test.toml").write_text(
            tomli_w.dumps({"extends": extends, "reviewers": tables, **settings})
        )

    def unconfine(self):
        """For a command that plays somebody else, and has to reach the repository to do so."""
        (self.home / "config.toml").write_text("[commands]\nconfine = false\n")

    def say(self, name, *replies):
        """What a scripted reviewer prints on its next runs, the last of them from then on. None makes it crash."""
        folder = self.replies / name
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("reply*"):
            old.unlink()
        first = self.runs(name) + 1
        for file, reply in [*((f"reply{first + n}", one) for n, one in enumerate(replies)), ("reply", replies[-1])]:
            text = "" if reply is None else reply if isinstance(reply, str | bytes) else json.dumps(reply)
            (folder / file).write_bytes(text if isinstance(text, bytes) else text.encode())

    def runs(self, name):
        counter = self.replies / name / "runs"
        return len(counter.read_text()) if counter.exists() else 0

    def packet(self, name):
        """What it was last given."""
        return json.loads((self.replies / name / "packet").read_text())

    def push(self, message="Rework", **lines):
        self.lines |= lines
        return self.repo.commit({"app.py": numbered(60, **self.lines)}, message)

    def rebase(self, files):
        """Onto a new commit of main."""
        self.repo.switch("main")
        self.repo.commit(files)
        self.repo.switch("change")
        self.repo.run("rebase", "-q", "main")

    def change(self, **refs):
        return local_change(find_checkout(self.repo.path), load_config().limits, **refs)

    def open(self, change=None, *, actor=None, policy="test", reports=None, **request):
        """Open a round and run nothing. `reports` maps names to finished reports."""
        given = [
            GivenReport(name, read_reply(json.dumps(one), load_config().limits))
            for name, one in (reports or {}).items()
        ]
        request = Request(**{"ticket": self.ticket, "policy": named_policy(policy), "reports": given, **request})
        with foreground():
            return open_round(actor or self.teammate, self.repository, change or self.change(), request)

    def run(self, round):
        with foreground():
            run_to_rest(round)
        return self.record(round)

    def review(self, change=None, *, accept=True, **request):
        """One round to its record, accepting the batch unless told not to."""
        record = self.run(self.open(change, **request))
        return self.triage(record) if accept and record.state == "triage" else record

    def triage(self, record, *, actor=None, **routes):
        """`triage(record, i1_F1="drop")` amends; the rest is accepted."""
        round = self.round(record)
        amendments = {key.replace("_", "-"): Amendment(Route(route), "decided") for key, route in routes.items()}
        with foreground():
            triage_batch(actor or self.teammate, round, amendments)
        return self.run(round)

    def round(self, record):
        return find_round(LEDGER, record.id)

    def record(self, round_or_record):
        return round_record(self.round(round_or_record))

    @property
    def seat(self):
        return self.repository.rounds.latest("id").seat

    def resolve(self, key, kind="addressed", *, actor=None, seat=None, **details):
        finding = find_finding(seat or self.seat, key)
        return resolve_finding(actor or self.teammate, finding, ResolutionKind(kind), **details)


_SCRIPTED = """
printf x >> "$0/runs"; cp "$REVIEW_PACKET" "$0/packet"; cat > "$0/brief"
reply="$0/reply$(wc -c < "$0/runs" | tr -d ' ')"; [ -f "$reply" ] || reply="$0/reply"
[ -s "$reply" ] || { echo "it broke" >&2; exit 9; }
cat "$reply"
"""


def rules(record):
    return [reason.rule for reason in record.reasons]


def routes(record):
    return {finding.id: finding.disposition or finding.proposed for finding in record.findings}


def audited(record):
    return {entry.finding: entry.status for entry in record.audit}
