import pytest

from reviews.rules.limits import Limits
from reviews.sources.checkout import find_checkout, local_change

VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_ICASE_PATHSPECS": "1",
    "GIT_NOGLOB_PATHSPECS": "1",
    "GIT_DIFF_OPTS": "--unified=0",
    "GIT_DIR": "elsewhere",
    "GIT_CONFIG": "elsewhere",
    "GIT_CONFIG_PARAMETERS": "'core.bigFileThreshold'='1'",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.bigFileThreshold",
    "GIT_CONFIG_VALUE_0": "1",
}
SETTINGS = """
[core]
bigFileThreshold = 1
quotePath = false
attributesFile = {attributes}
[color]
ui = always
grep = always
[diff]
noprefix = true
context = 0
suppressBlankEmpty = true
[diff "default"]
binary = true
[grep]
lineNumber = true
column = true
patternType = fixed
[i18n]
logOutputEncoding = ISO-8859-1
"""


def seen(repo):
    change = local_change(find_checkout(repo.path), Limits())
    found = change.git.text("grep", "-I", "-e", "imp.rt", change.head, "--", ":(top)*.py")
    return change.diff, change.commits, found


@pytest.mark.parametrize("spoilt_by", ["variables", "settings"])
def test_the_users_own_git_changes_nothing(repo, tmp_path, monkeypatch, spoilt_by):
    repo.commit({"größe.py": "import os\n\na = 1\n"})
    repo.commit({"größe.py": "import os\n\na = 2\n"}, "Größer")
    plain = seen(repo)
    (tmp_path / "attributes").write_text("*.py -diff\n")
    (tmp_path / "settings").write_text(SETTINGS.format(attributes=tmp_path / "attributes"))
    for name, value in (
        VARIABLES if spoilt_by == "variables" else {"GIT_CONFIG_GLOBAL": tmp_path / "settings"}
    ).items():
        monkeypatch.setenv(name, str(value))
    assert seen(repo) == plain
    assert "+a = 2" in plain[0]
