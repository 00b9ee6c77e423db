import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from reviews.reviewers.commands.folders import private_folder
from tests.shell_jobs import eventually

HOLDS_TWO = """
import sys
from reviews.reviewers.commands.folders import private_folder

with private_folder() as (first, _), private_folder() as (second, _):
    with private_folder():
        pass
    (second / "read-only").mkdir(mode=0o500)
    print(first, second, sep="\\n", flush=True)
    sys.stdin.read()
"""


def test_each_folder_is_private_and_goes_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with private_folder() as (kept, _):
        with private_folder() as (other, _):
            (other / "link").symlink_to(kept)
            (kept / "file").write_text("kept")
        assert list(tmp_path.glob("*/*")) == [kept]
        assert ((kept / "file").read_text(), kept.stat().st_mode & 0o777) == ("kept", 0o700)
    assert not list(tmp_path.iterdir())


def test_a_killed_process_loses_all_its_folders_and_nobody_elses(tmp_path):
    scratch = tmp_path / "a [folder] *"
    scratch.mkdir()
    options = {"cwd": Path(__file__).parents[3], "env": os.environ | {"TMPDIR": str(scratch)}, "text": True}
    options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", HOLDS_TWO]
    with subprocess.Popen(command, **options) as killed, subprocess.Popen(command, **options) as living:
        lost, kept = ({Path(one.stdout.readline().rstrip("\n")) for _ in range(2)} for one in (killed, living))
        assert set(scratch.glob("*/*")) == lost | kept
        killed.kill()
        assert eventually(lambda: set(scratch.glob("*/*")) == kept)
    assert not list(scratch.iterdir())


def test_a_folder_goes_even_when_no_descriptor_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        with private_folder() as (folder, _):
            (folder / "packet.json").write_text("{}")
            resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert not list(tmp_path.iterdir())
