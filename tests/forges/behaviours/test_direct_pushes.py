import pytest

from reviews.forges.links import configure_link
from reviews.models import Merge
from tests.cli import run_in_process
from tests.factories import ADMIN


def landed(project):
    project.serve()
    project.serve()
    return sorted(Merge.objects.values_list("name", "title", "outcome"))


def test_a_direct_push_is_in_the_audit_report(project, desk, host, capsys):
    desk.repo.switch("main")
    desk.repo.commit({"hot.py": "a = 1\n"}, "A hotfix")
    desk.repo.commit({"hot.py": "a = 2\n"}, "Another")
    host.upload(desk.repo, "main")
    assert landed(project) == [("(direct push)", "A hotfix", ""), ("(direct push)", "Another", "")]

    desk.repo.run("commit", "-q", "--amend", "-m", "Rewritten")
    host.upload(desk.repo, "main")
    assert [title for _, title, _ in landed(project)] == ["A hotfix", "Another", "Rewritten"]
    run_in_process("report", "merges", "--format", "csv")
    shown = capsys.readouterr().out
    assert ("Rewritten" in shown, "unreviewed" in shown, "author (as committer)" in shown) == (True, True, True)


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_a_merge_that_nobody_watched_is_one_entry_and_hides_no_push(project, desk, host, method):
    configure_link(ADMIN, project.repository, watch=False)
    desk.push(line30="v30 = fetch(0)")
    desk.repo.switch("main")
    desk.repo.commit({"hot.py": "a = 1\n"}, "A hotfix")
    desk.repo.switch("change")
    host.upload(desk.repo, "main", "change")
    host.merge(project.pull(), method)
    merged = project.head
    desk.push(line30="v30 = 'after the merge'")
    host.upload(desk.repo, "change")
    assert landed(project) == [("#1", "Fetch the values", ""), ("(direct push)", "A hotfix", "")]
    assert Merge.objects.get(name="#1").head == merged


@pytest.mark.parametrize("host", ["github"], indirect=True)
@pytest.mark.parametrize(("how", "outcome"), [("--ff-only", "approved"), ("--no-ff", "approved"), ("amended", "")])
def test_a_push_of_what_was_reviewed_in_a_checkout_has_its_verdict(project, desk, host, how, outcome):
    desk.push(line30="v30 = fetch(0)")
    assert desk.review().passes
    desk.repo.switch("main")
    desk.repo.run("merge", "-q", "--no-edit", how.replace("amended", "--no-ff"), "change")
    if how == "amended":
        desk.repo.write({"app.py": "smuggled = 1\n"})
        desk.repo.run("commit", "-qa", "--amend", "--no-edit")
    host.upload(desk.repo, "main")
    assert [verdict for _, _, verdict in landed(project)] == [outcome]
