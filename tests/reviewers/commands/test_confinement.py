import os
import socket
import subprocess
import sys

import pytest

from reviews.config import Config
from reviews.reviewers.commands.check import run_check
from reviews.reviewers.commands.command import run_command
from reviews.reviewers.commands.folders import private_folder
from reviews.reviewers.health import check_confinement
from reviews.sources.git import Git
from tests.shell_jobs import CLEAN, CONFINED, shell_job

confined = pytest.mark.skipif(not CONFINED, reason="bubblewrap is not installed, or does not work here")
UNCONFINED = Config(commands={"confine": False})


def log_of(repo, script, **job):
    reply = run_check(shell_job(repo, script, role="check", job=job))
    assert reply.state == "reported", reply.cause
    return reply.raw


@pytest.fixture
def user(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    return tmp_path / "user"


@confined
def test_the_ledgers_files_are_out_of_reach_wherever_they_lie(two_commits, home, user, tmp_path, monkeypatch):
    files = [home / "ledger.sqlite3", home / "notes.txt", user / ".pgpass", tmp_path / "app.pem", tmp_path / "own.db"]
    files += [tmp_path / "own.db-wal", tmp_path / "listed"]
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/own.db")
    settings = {"github": {"private_key_file": str(tmp_path / "app.pem")}}
    commands = {"hidden": [str(tmp_path / "listed")]}
    script = "".join(f"(cd {file.parent}; cat {file.name}; echo spoilt > {file.name});" for file in files)
    for file in files:
        file.write_text("marker\n")
    assert "marker" not in log_of(two_commits, script, config=Config(**settings, commands=commands))
    assert {file.read_text() for file in files} == {"marker\n"}
    assert log_of(two_commits, script, config=UNCONFINED).count("marker") == len(files)


@confined
def test_the_environment_of_the_ledgers_processes_is_closed(two_commits):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEPT": "marker", "PATH": os.defpath}) as ledger:
        script = f"cat /proc/{ledger.pid}/environ; ls /proc/{ledger.pid}/root/"
        assert log_of(two_commits, script).count("Permission denied") == 2
        assert "marker" in log_of(two_commits, script, config=UNCONFINED)


@confined
def test_the_databases_socket_is_closed_and_the_network_is_open(two_commits, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("pg")
    monkeypatch.setenv("DATABASE_URL", f"postgres:///ledger?host={folder}&port=6543")
    with socket.socket(socket.AF_UNIX) as database, socket.create_server(("127.0.0.1", 0)) as service:
        database.bind(f"{folder}/.s.PGSQL.6543")
        database.listen()
        tries = f"(socket.AF_UNIX, {database.getsockname()!r}), (socket.AF_INET, {service.getsockname()})"
        program = f"import socket; print([not socket.socket(kind).connect_ex(to) for kind, to in ({tries})])"
        assert log_of(two_commits, [sys.executable, "-c", program]).strip() == "[False, True]"


@confined
def test_it_keeps_its_toolchain_and_caches_and_can_plant_nothing_to_run_later(two_commits, user, home):
    for name in ("tools/version", ".profile", "notes/a", ".npm/old"):
        (user / name).parent.mkdir(exist_ok=True)
        (user / name).write_text("kept\n")
    (user / "current").symlink_to("tools")
    targets = f"~/.profile ~/.gitconfig ~/.cache/new ~/.npm/new ~/notes/new {two_commits.path}/.git/hooks/new"
    script = f"cat ~/current/version; for file in {targets}; do echo planted > $file; done 2> /dev/null"
    assert log_of(two_commits, script, config=Config(commands={"writable": ["~/notes"]})) == "kept\n"
    planted = {str(file.relative_to(user)) for file in user.rglob("*") if file.is_file() and "pl" in file.read_text()}
    assert planted == {".cache/new", ".npm/new", "notes/new"}
    assert not (two_commits.path / ".git/hooks/new").exists()


@confined
def test_the_nearest_rule_holds_where_places_lie_inside_each_other(two_commits, user, monkeypatch):
    programs = [".cargo/bin", "tools/bin", "tools/cache/bin", "tools/cache-bin"]
    folders = [*programs, ".cargo", "tools", "tools/cache"]
    for name in programs:
        (user / name).mkdir(parents=True)
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], *(str(user / name) for name in programs)]))
    script = f"for name in {' '.join(folders)}; do touch ~/$name/new && echo $name; done 2> /dev/null"
    log = log_of(two_commits, script, config=Config(commands={"writable": ["~/tools/cache"]}))
    assert log.split() == [".cargo", "tools/cache"]


@confined
def test_a_mirror_and_a_named_script_in_the_data_folder_still_serve(two_commits, home):
    two_commits.run("clone", "-q", "--bare", ".", str(home / "mirrors/shop.git"))
    (home / "config.toml").write_text("# marker\n")
    (home / "check.sh").write_text(f'git log --format=%s; cat "$1" {home}/mirrors/shop.git/config 2> /dev/null')
    command = ["sh", str(home / "check.sh"), str(home / "config.toml")]
    assert log_of(two_commits, command, git=Git(home / "mirrors/shop.git"), brought=True) == "Second\nFirst\n"


@confined
def test_the_data_folder_cannot_be_swapped_nor_another_copy_seen(two_commits, tmp_path, monkeypatch):
    (tmp_path / "above/data").mkdir(parents=True)
    monkeypatch.setenv("REVIEW_LEDGER_HOME", str(tmp_path / "above/data"))
    with private_folder() as (other, _):
        assert other.name not in log_of(two_commits, f"ls '{other.parent}'; mv {tmp_path}/above {tmp_path}/moved")
    assert (tmp_path / "above/data").is_dir()


@confined
def test_what_a_fixer_sets_git_to_run_is_confined_too(two_commits, home):
    script = f"echo 'a = 3' > app.py; git config core.fsmonitor 'touch {home}/reached; false'"
    reply = run_command(shell_job(two_commits, script, role="fixer", job={"fix_ref": "refs/fix/1"}), "")
    assert reply.new_head
    assert not (home / "reached").exists()


def test_without_confinement_commands_run_only_on_a_local_checkout(two_commits):
    local, brought = (shell_job(two_commits, CLEAN, job={"config": UNCONFINED, "brought": b}) for b in (False, True))
    assert run_command(local, "").state == "reported"
    refused = run_command(brought, "")
    assert (refused.state, refused.raw) == ("failed", "")
    assert "only when confined" in refused.cause
    assert "not confined" in check_confinement(UNCONFINED).message


def test_no_policy_can_hand_over_the_databases_address(two_commits, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://ledger@db.invalid/ledger")
    reply = run_command(shell_job(two_commits, CLEAN, env=["DATABASE_URL"]), "")
    assert (reply.state, "DATABASE_URL" in reply.cause) == ("failed", True)
