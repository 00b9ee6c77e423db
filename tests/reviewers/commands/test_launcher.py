"""A watchdog runs one command after another, and nothing of one reaches the next."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from reviews.reviewers.commands.launcher import watchdogs
from reviews.reviewers.commands.process import Ending, Runner
from tests.shell_jobs import eventually, is_running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They look at processes through /proc.")


@pytest.fixture(autouse=True)
def _no_watchdog_from_earlier_tests():
    watchdogs._close()


def run(script, folder=Path("/"), seconds=30, **environment):
    runner = Runner(folder, {"PATH": os.environ["PATH"], **environment}, time.monotonic() + seconds)
    return runner.run(["sh", "-c", script], 10_000)


def watchdog():
    return int(run("echo $PPID").output)


def test_the_next_command_inherits_nothing_from_the_last(tmp_path):
    look = "echo $PPID $PWD ${SECRET-unset}; grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/$$/fd"
    before = run(look).output
    first = run("sleep 600 & echo $PPID $!", tmp_path, SECRET="value").output.split()
    assert run(look).output == before
    assert first[0] == before.split()[0]
    assert not is_running(first[1])


def test_an_idle_watchdog_holds_no_folder_and_gathers_no_descriptors(tmp_path):
    pid = watchdog()
    # Its three streams, its socket, and both ends of the pipe that signals wake it through.
    assert eventually(lambda: len(os.listdir(f"/proc/{pid}/fd")) == 6)
    assert {int(run("echo $PPID", tmp_path).output) for _ in range(20)} == {pid}
    assert eventually(lambda: len(os.listdir(f"/proc/{pid}/fd")) == 6)
    assert os.readlink(f"/proc/{pid}/cwd") == "/"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_one_that_was_ended_while_idle_is_replaced(number):
    pid = watchdog()
    os.kill(pid, number)
    assert eventually(lambda: not is_running(pid))
    assert watchdog() != pid


def test_one_that_had_to_stop_its_command_is_not_used_again():
    pid = watchdog()
    assert run("sleep 600", seconds=0.5).ending is Ending.TIMED_OUT
    assert eventually(lambda: not is_running(pid))
    assert watchdog() != pid


def test_commands_go_on_when_the_process_that_forks_watchdogs_is_killed():
    pid = watchdog()
    launcher = int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])
    assert b"watchdog.py" in Path(f"/proc/{launcher}/cmdline").read_bytes()
    os.kill(launcher, signal.SIGKILL)
    assert eventually(lambda: not is_running(launcher))
    assert watchdog() == pid
    os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: not is_running(pid))
    assert watchdog() != pid


def test_an_idle_watchdog_ends_with_the_ledger():
    pid = watchdog()
    watchdogs._close()
    assert eventually(lambda: not is_running(pid))
