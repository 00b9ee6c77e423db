import pytest

from reviews.errors import Refusal
from reviews.policies import load_policy, named_policy, policy_files
from reviews.reviewers.briefing.briefs import known_lenses
from reviews.rules.policy.staffing import staff

LINT = '[[reviewers]]\nname = "lint"\ncommand = ["lint"]\n'


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return str(tmp_path / "mine.toml")

    return write


@pytest.mark.parametrize(
    ("name", "cap", "triage", "ci"),
    [
        ("panel", 2, True, "inform"),
        ("gate", 5, False, "inform"),
        ("unanimous", 5, False, "confirm"),
        ("tiered", 5, False, "inform"),
        ("solo", 5, False, "require"),
    ],
)
def test_a_model_fills_every_lens_and_role_of_a_preset(name, cap, triage, ci):
    policy = staff(named_policy(name), default_model="openai:m")
    assert (policy.max_rounds, policy.triage, policy.ci, policy.auto_merge) == (cap, triage, ci, False)
    assert {reviewer.lens for reviewer in policy.with_role("reviewer")} <= set(known_lenses())
    verifier = ["verifier"] if name == "panel" else []
    assert {reviewer.role for reviewer in policy.reviewers} == {"reviewer", *policy.assessing_roles, *verifier}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_policy_extends_another_however_it_was_saved(written, encoding):
    policy = load_policy(written(f'extends = "gate"\n[scoring]\nthreshold = 6\n{LINT}'.replace("\n", "\r\n"), encoding))
    assert (policy.name, policy.scoring.enabled, policy.scoring.threshold) == ("mine", True, 6)


def test_listed_reviewers_replace_the_presets_unless_the_policy_names_a_model(written):
    policy = load_policy(written(f'extends = "gate"\n{LINT}lens = "bugs"'))
    assert [r.name for r in staff(policy, default_model="openai:m").reviewers] == ["lint", "scorer"]
    filled = staff(policy.model_copy(update={"model": "openai:m"}))
    assert [r.lens for r in filled.reviewers][:5] == ["bugs", "written_rules", "history", "security", "comments"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("max_round = 3", "unknown key 'max_round'. Did you mean 'max_rounds'?"),
        (LINT + "timeot = 3", "reviewers[0]: unknown key 'timeot'. Did you mean 'timeout'?"),
        ("max_rounds = 0", "max_rounds: Input should be greater than 0"),
        ("max_rounds = ", "not valid TOML"),
        ('extends = "pannel"', "Did you mean 'panel'?"),
        ('extends = "mine.toml"', "extends itself"),
        (LINT + 'model = "openai:m"', "exactly one of"),
        ('[[reviewers]]\nname = "x"', "exactly one of"),
        (LINT + LINT, "two reviewers are named 'lint'"),
        ('[[reviewers]]\nname = "x"\nbuiltin = "security"\nrole = "gate"', "cannot be the gate"),
    ],
)
def test_a_broken_policy_names_its_fault(written, text, said):
    with pytest.raises(Refusal) as caught:
        load_policy(written(text))
    assert said in caught.value.message and "mine.toml" in caught.value.message


def test_a_file_in_the_data_folder_is_a_policy_and_may_extend_the_preset_that_it_hides(home):
    (home / "policies").mkdir()
    (home / "policies" / "panel.toml").write_text('extends = "panel"\nmax_rounds = 4')
    assert (named_policy("panel").max_rounds, named_policy("panel").triage, len(policy_files())) == (4, True, 6)


def test_a_name_from_a_request_is_never_a_path(written):
    with pytest.raises(Refusal, match="no policy named"):
        named_policy(written(LINT))
