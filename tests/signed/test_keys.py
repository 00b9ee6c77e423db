import pytest

from reviews.actions.admin.signing_keys import present_key
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.models import SigningKey
from reviews.reviewers.commands.check import run_check
from tests.hosts import Host
from tests.shell_jobs import CONFINED, shell_job


def test_first_uses_at_once_agree_on_one_key_that_only_its_owner_reads(cli):
    printed = {process.communicate()[0] for process in [cli.start("key") for _ in range(3)]}
    (file,) = cli.home.glob("signing-key-*")
    assert printed == {cli("key").stdout} and printed.pop().startswith("-----BEGIN PUBLIC KEY-----\n")
    assert file.stat().st_mode & 0o077 == 0


def test_what_was_signed_outlives_a_rotation_and_a_restore_and_needs_no_ledger(cli, tmp_path):
    cli("repo", "add", "--name", "shop")
    old, kept = cli("key").stdout, tmp_path / "kept.jsonl"
    kept.write_text(cli("checkpoint", "--signed").stdout)
    new = cli("key", "--rotate").stdout
    assert cli("key", "--all").stdout == new + old and new != old
    assert len(list(cli.home.glob("signing-key-*"))) == 1

    cli("backup", tmp_path / "backup.zip")
    restored, outsider = Host(tmp_path / "restored"), Host(tmp_path / "outsider")
    restored("restore", tmp_path / "backup.zip")
    assert restored("key", "--all").stdout == new + old
    assert next(restored.home.glob("signing-key-*")).stat().st_mode & 0o077 == 0
    kept.write_text(kept.read_text() + restored("checkpoint", "--signed").stdout)
    assert "agrees with 2 checkpoints" in restored("verify", "--checkpoint", kept).stdout
    outsider("verify", kept, "--key", (new + old).replace("\n", " "))
    outsider("verify", kept, "--key", new, status=1)
    assert [path.name for path in outsider.home.iterdir()] == ["scratch"]


@pytest.mark.parametrize("mishap", [lambda file: file.unlink(), lambda file: file.write_text("spoilt")])
def test_a_host_that_lacks_the_key_says_so_and_makes_no_other(desk, run, home, mishap):
    old = run("key")[1]
    mishap(next(home.glob("signing-key-*")))
    for command in (["key"], ["checkpoint", "--signed"]):
        with pytest.raises(Refusal, match="Copy it from the host"):
            run(*command)
    assert run("checkpoint")[1].startswith("shop:")
    assert run("key", "--rotate")[1] + old == run("key", "--all")[1]


def test_an_agent_cannot_rotate_the_key(db, run, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_AGENT", "helper")
    with pytest.raises(Refusal, match="Only a person"):
        run("key", "--rotate")


def test_a_signed_checkpoint_of_another_ledger_is_refused(desk, run):
    line = run("checkpoint", "--signed")[1]
    SigningKey.objects.all().delete()
    with pytest.raises(Refusal, match="not what this ledger signed"):
        run("verify", "--checkpoint", line)


@pytest.mark.skipif(not CONFINED, reason="bubblewrap is not installed, or does not work here")
@pytest.mark.parametrize("is_link", [False, True])
def test_a_confined_command_cannot_read_the_key(desk, home, tmp_path, is_link):
    present_key()
    (file,) = home.glob("signing-key-*")
    if is_link:
        link, file = file, file.rename(tmp_path / "mounted.pem")
        link.symlink_to(file)

    def shown():
        return run_check(
            shell_job(desk.repo, f"cat {file}; echo done", role="check", job={"config": load_config()})
        ).raw

    assert "done" in shown() and "BEGIN" not in shown()
    desk.unconfine()
    assert "BEGIN" in shown()
