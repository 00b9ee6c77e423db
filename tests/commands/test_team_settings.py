"""`.review-ledger.toml`, `init` and the policy `team`."""

import pytest

from reviews.errors import Refusal
from reviews.team_settings import read_settings

FILE = ".review-ledger.toml"
UNSAFE = {"cache/load.py": "import pickle\n\n\ndef load(data):\n    return pickle.loads(data)\n"}
IGNORE = 'extends = "team"\n[[ignore]]\nrule = "S301"\npaths = ["cache/**"]\nreason = "Our own bytes."\n'


def review(cli, repo, base, head, status, *options):
    repo.commit({"README.md": "A shop.\n"} | base)
    repo.branch("work")
    repo.commit(head)
    return cli.json("review", repo.path, *options, status=status)


def by_rule(record):
    return {finding["sources"][0]["rule"]: finding for finding in record["findings"]}


def test_an_ignored_finding_passes_and_stays_on_the_record(cli, repo):
    record = review(cli, repo, {FILE: IGNORE}, UNSAFE, 0)
    assert (record["policy"]["name"], by_rule(record)["S301"]["disposition"]) == ("team", "drop")
    assert "Our own bytes." in by_rule(record)["S301"]["proposal_reason"]


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ({FILE: 'extends = "team"\n'}, {FILE: IGNORE}),
        ({FILE: IGNORE + "until = 2020-01-01\n"}, {}),
        ({FILE: IGNORE.replace("cache/**", "other/**")}, {}),
    ],
    ids=["added by the change", "run out", "elsewhere"],
)
def test_team_blocks_without_a_person_where_no_entry_holds(cli, repo, base, head):
    assert by_rule(review(cli, repo, base, UNSAFE | head, 1))["S301"]["disposition"] == "feature"


def test_a_change_that_breaks_the_file_is_blocked(cli, repo):
    assert "bad-settings" in by_rule(review(cli, repo, {}, {FILE: 'tools = ["eslnt"]\n'}, 1, "--accept"))


def test_a_broken_file_stops_reviews_but_not_its_own_mending(cli, repo):
    review(cli, repo, {FILE: "max_round = 3\n"}, {FILE: "max_rounds = 3\n"}, 0, "--accept")
    repo.commit(UNSAFE)
    assert "Did you mean 'max_rounds'" in cli("review", repo.path, status=2).stderr


def test_a_tool_that_is_not_installed_is_named_with_how_to_get_it(cli, repo):
    cli.env["PATH"] = "/usr/bin:/bin"
    record = review(cli, repo, {FILE: 'tools = ["pmd", "eslint"]\n'}, {"A.java": "class A {}\n"}, 3)
    failed = [(one["reviewer"], one["cause"]) for one in record["assignments"] if one["state"] != "reported"]
    assert failed == [("pmd", "pmd is not installed. To get it: conda install -c conda-forge pmd")]


def test_a_brief_for_some_paths_reaches_the_reviewers_of_those(cli, repo):
    briefs = (
        '[[paths]]\nmatch = ["billing/**"]\nbrief = "Whole cents."\n[[paths]]\nmatch = ["ui/**"]\nbrief = "Dark."\n'
    )
    record = review(cli, repo, {FILE: briefs}, {"billing/a.py": "A = 1\n"}, 0, "--policy", "team")
    assert {reviewer["brief"] for reviewer in record["policy"]["reviewers"]} == {"For billing/**: Whole cents."}


@pytest.mark.parametrize(
    "text",
    [
        'check = ["make"]',
        'checks = [{ paths = ["*"], command = ["make"] }]',
        'agent = "claude"',
        'reviewers = [{ name = "a", command = ["sh"] }]',
        'reviewers = [{ name = "a", model = "openai:m", base_url = "https://example.com" }]',
        'reviewers = [{ name = "a", model = "openai:m", api_key_env = "SECRET" }]',
        'extends = "../../etc/policy.toml"',
        '[[ignore]]\nrule = "S301"\nreason = " "',
    ],
)
def test_it_names_no_command_address_key_or_file(text):
    with pytest.raises(Refusal, match=FILE):
        read_settings(text.encode(), "panel")


def test_init_says_what_it_found_and_writes_once(cli, repo):
    repo.commit({"a.py": "A = 1\n", "mypy.ini": "[mypy]\n", "A.java": "class A {}\n", "pmd.xml": "", "a.kt": "\n"})
    cli.env["PATH"] = "/usr/bin:/bin"
    assert "--yes" in cli("init", cwd=repo.path, status=2).stderr
    said = cli("init", "--yes", cwd=repo.path).stdout
    for words in ("Python: 1 file, read by the builtins, mypy", "Kotlin: 1 file, unread", "pmd is set up by pmd.xml"):
        assert words in said
    written = read_settings((repo.path / FILE).read_bytes(), "panel")
    assert (written.name, written.tools) == ("team", ["mypy"])
    assert "there already" in cli("init", "--yes", cwd=repo.path, status=2).stderr
