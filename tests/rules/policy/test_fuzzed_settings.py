"""What fuzzing the criteria reader and the policy loader found, and the fuzzers at a small size."""

import datetime

import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviews.errors import Refusal
from reviews.policies import load_policy, named_policy
from reviews.rules.changes.criteria import claimed_tickets, read_criteria, read_criteria_file
from reviews.rules.policy.policy import Policy

PIECES = [*" \t\n\r-*_#()[]x=•", "1.", "**", "```", "- ", "\n- ", "Acceptance criteria", "Ticket: ", "7", "word"]
ODD = ["", "\0", "x" * 5_000, "/", "policy.toml", "[z-a]", "!", -1, 0, 2**63 - 1, 1.5, float("nan"), True, {}, [], [[]]]
VALUES = st.sampled_from([*ODD, *([one] for one in ODD), datetime.date(2020, 1, 1)])


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_criteria_that_are_made_of_its_words(text):
    for criterion in [*read_criteria(text), *read_criteria_file(text)]:
        assert criterion == criterion.strip() != ""
        assert all(word in text for word in criterion.split())
    assert all(claim in text.upper() for claim in claimed_tickets(text))


def test_a_heading_followed_by_brackets_is_read_in_linear_time():
    """In cubic time this would take months."""
    brackets = "()" * 100_000
    assert read_criteria(f"Acceptance criteria{brackets}x\n- Prices load") == []
    assert read_criteria(f"Acceptance criteria (all of them){brackets}:\n- Prices load") == ["Prices load"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[verdict]\nsensitive_paths = ["a", "[z-a]"]', r"sensitive_paths\[1\]: '\[z-a\]' is not a pattern"),
        ("[[reviewers]]\nname = 'a'\ncommand = ['a']\nreads = ['src\\']", r"reviewers\[0\].reads\[0\]"),
        ('lenses = ["a\\u0000"]', "'lenses' holds a NUL"),
        ("max_rounds = " + "9" * 5_000, "not valid TOML"),
        ("a = " + "[" * 5_000, "not valid TOML"),
    ],
    ids=["range", "backslash", "nul", "digits", "depth"],
)
def test_a_policy_that_would_fail_later_is_refused_when_read(tmp_path, text, said):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(Refusal, match=said):
        load_policy(str(tmp_path / "policy.toml"))


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_policy_with_any_value_anywhere_is_refused_or_survives_being_stored(tmp_path, data):
    written = named_policy("tiered").model_dump(mode="json", exclude_none=True)
    written |= {"extends": "gate", "reviewers": [{"name": "a", "command": ["a"], "reads": ["*"], "timeout": 1}]}
    tables = [written, written["reviewers"][0], *(one for one in written.values() if isinstance(one, dict))]
    table = data.draw(st.sampled_from(tables))
    table[data.draw(st.sampled_from(sorted(table) or ["plan"]))] = data.draw(VALUES)
    (tmp_path / "policy.toml").write_text(tomli_w.dumps(written))
    try:
        policy = load_policy(str(tmp_path / "policy.toml"))
    except Refusal as refusal:
        assert refusal.code == "bad_policy"
    else:
        assert Policy.model_validate_json(policy.model_dump_json()) == policy
