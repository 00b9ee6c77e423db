import pytest

from reviews.forges.outgoing.suggestions import replacement, suggestion
from reviews.rules.record.record import FindingRecord
from tests.desk import answers, report, seen

LINE = "    get(url)"
NEW = "    get(url, timeout=5)\n"


@pytest.mark.parametrize(
    ("fix", "quote", "expected"),
    [
        (f"Pass one:\n\n```suggestion\n{NEW}```", "", NEW),
        ("```suggestion\n```", "", ""),
        (f"```diff\n-{LINE}\n+{NEW}```", "", NEW),
        (f"```python\n{NEW}```", "get(url)", NEW),
        (f"```diff\n-    put(url)\n+{NEW}```", "", None),
        (f"```python\n{NEW}```", "", None),
        (f"```python\n{NEW}```", "url", None),
        (f"For example:\n```python\n{NEW}```", "get(url)", None),
        (f"```python\n{NEW.lstrip()}```", "get(url)", None),
        (f"```python\n{NEW}    ...\n```", "get(url)", None),
        (f"```suggestion\n{NEW}", "", None),
        (f"```suggestion\n{NEW}```\n```suggestion\n{NEW}```", "", None),
        (f"```suggestion\n{LINE}\n```", "", None),
        ("```suggestion\nkey = 'ghp_********'\n```", "", None),
        ("```suggestion\nadmin = 1 # \u202e\n```", "", None),
        ("Pass a timeout.", "get(url)", None),
    ],
)
def test_only_an_exact_replacement_is_suggested(fix, quote, expected):
    assert replacement(FindingRecord(id="i1-F1", title="It hangs", fix=fix, quote=quote), [LINE]) == expected


def test_code_cannot_end_its_own_fence():
    assert suggestion("```\n@all\n") == "````suggestion\n```\n@all\n````"


def test_lines_that_the_diff_shows_only_in_part_get_no_suggestion(team, desk, hub):
    fix = "```suggestion\nv = 1\n```"
    desk.say("a", report(seen(end_line=11, fix=fix), seen("The loop never ends", 30, end_line=40, fix=fix)))
    team.review()
    assert [fix in one["body"] for one in hub.inline[team.number]] == [True, False]
    assert team.anchors == [(10, 11), (30, 33)]


@pytest.mark.parametrize("withheld", [set(), {"contents:write"}])
def test_a_thread_is_resolved_when_its_fix_passes_the_audit(team, desk, hub, withheld):
    desk.say("a", report(seen(), seen("The loop never ends", 30)), report(audit=answers(i1_F1=True, i1_F2=False)))
    team.review()
    own = hub.inline[team.number][0]
    hub.review(team.number, "teammate", "COMMENTED", "", {"path": "app.py", "line": 10, "body": own["body"]})
    team.push(line10="v10 = fetch(10, timeout=5)")
    hub.withheld = withheld
    team.review()
    assert hub.resolvers == ({} if withheld else {own["id"]: "ledger-bot"})
    assert ("'Contents: read and write'" if withheld else "i1-F1") in team.delivery("threads").note
    assert team.delivery("verdict").state == "sent"
