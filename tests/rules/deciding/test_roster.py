import pytest

from reviews.policies import named_policy
from reviews.rules.changes.files import ChangedFile
from reviews.rules.deciding.roster import choose_roster
from reviews.rules.policy.profile import document_class, labels_of
from reviews.rules.policy.staffing import staff
from reviews.rules.record.opening import LastRound, Profile

FIVE = ["correctness", "consistency", "scope", "red_team", "documentation"]


def roster(lines, count=1, path="src/m{}.py", renames=0, kind="source", **profile):
    files = [
        ChangedFile(path=path.format(n), old_path=path.format(n), kind=kind, added=1 if n else lines - count + 1)
        for n in range(count)
    ]
    files += [ChangedFile(path=f"new{n}.py", old_path=f"old{n}.py", status="renamed") for n in range(renames)]
    return choose_roster(staff(named_policy("tiered"), default_model="openai:m"), Profile(files=files, **profile))


@pytest.mark.parametrize(
    ("lines", "files", "tier"),
    [(20, 2, "tiny"), (21, 2, "small"), (20, 3, "small"), (150, 5, "small"), (151, 5, "full"), (150, 6, "full")],
)
def test_size(lines, files, tier):
    assert roster(lines, files, renames=20).tier == tier


@pytest.mark.parametrize(
    ("path", "lines", "risk", "tier"),
    [
        *((path, 5, "high", "small") for path in (".github/ci.yml", "scripts/a.sh", "hooks/x", "rules/x", "skills/x")),
        *((path, 21, "high", "full") for path in ("settings.local.json", "Makefile", "Dockerfile", ".gitlab-ci.yml")),
        ("Makefile", 151, "high", "full"),
        ("docs/a.md", 151, "low", "small"),
        ("refs.bib", 21, "low", "tiny"),
        ("tests/fixtures/a.json", 5, "low", "tiny"),
        ("src/scripts/a.py", 5, "normal", "tiny"),
    ],
)
def test_risk_moves_the_tier_one_step(path, lines, risk, tier):
    chosen = roster(lines, path=path)
    assert (chosen.risk, chosen.tier) == (risk, tier)


@pytest.mark.parametrize(("files", "waiver", "unreviewable"), [(14, "", False), (15, "", True), (15, "a lead", False)])
def test_the_limit_on_files(files, waiver, unreviewable):
    chosen = roster(20, files, size_waiver=waiver)
    assert (chosen.unreviewable, not chosen.reviewers) == (unreviewable, unreviewable)


@pytest.mark.parametrize(
    ("change", "reviewers", "reserve", "simplifies"),
    [
        ({"lines": 20}, ["adherence", "correctness"], 4, False),
        ({"lines": 30, "count": 2}, ["adherence", "general", "correctness"], 4, True),
        ({"lines": 31}, ["adherence", "general", "correctness", "consistency"], 0, True),
        ({"lines": 30, "count": 3}, ["adherence", "general", "correctness", "consistency"], 0, True),
        (
            {"lines": 5, "path": "Makefile"},
            ["adherence", "general", "correctness", "consistency", "documentation"],
            0,
            True,
        ),
        ({"lines": 151}, ["adherence", "general", *FIVE], 0, True),
        ({"lines": 1, "labels": ["review:standard"]}, ["adherence", "general", *FIVE], 0, True),
        ({"lines": 1, "labels": ["verify:adherence-passed"]}, ["correctness"], 4, False),
        (
            {"lines": 50, "path": "a.tex", "kind": "documentation", "document_type": "article"},
            ["adherence", "general", "referee", "machine_text", "prose_clarity"],
            0,
            False,
        ),
    ],
)
def test_the_width_of_the_panel(change, reviewers, reserve, simplifies):
    chosen = roster(**change)
    assert (chosen.reviewers, len(chosen.reserve), bool(chosen.simplifiers)) == (reviewers, reserve, simplifies)
    accounted = {*chosen.reviewers, *chosen.reserve, *chosen.simplifiers, *(skip.name for skip in chosen.skipped)}
    assert accounted == set(named_policy("tiered").tiers.lenses)


@pytest.mark.parametrize(
    ("since", "covered", "perspectives"),
    [(5, "src/m0.py", ["scope", "regression"]), (6, "src/m0.py", FIVE), (1, "other.py", FIVE)],
)
def test_a_later_round_rests_those_that_did_not_object_unless_it_is_a_rewrite(since, covered, perspectives):
    last = LastRound(cleared=[name for name in FIVE if name != "scope"], paths=[covered], lines=10, lines_since=since)
    chosen = roster(10, last_round=last)
    assert (chosen.tier, chosen.reviewers[2:]) == ("full", perspectives)


def test_a_description_can_ask_for_more_review_but_not_for_less():
    assert labels_of(named_policy("tiered").tiers, [], ["verify:adherence-passed, Review:Standard"]) == [
        "review:standard"
    ]


def test_the_document_class_is_read_outside_comments():
    assert document_class(["% \\documentclass{book}\n\\documentclass[11pt]{article}"]) == "article"
