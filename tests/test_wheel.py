import subprocess
import sys
import zipfile

from tests.cli import ROOT


def test_the_wheel_holds_every_file_and_reviews_outside_the_checkout(cli, repo, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = {name.replace("ledger/templates/", "templates/") for name in wheel.namelist()}
    files = [path for top in ("ledger", "reviews", "templates") for path in (ROOT / top).rglob("*") if path.is_file()]
    assert {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts} <= packed

    cli.env["PYTHONPATH"] = str(tmp_path / "installed")
    repo.commit({"app.py": "print(undefined)\n"})
    assert cli.json("review", repo.path, "--accept", status=1)["findings"][0]["severity"] == "blocker"
    probe = "import django.template.loader; django.setup()"
    probe += "; print(django.template.loader.get_template('base.html').origin)"
    env = cli.env | {"DJANGO_SETTINGS_MODULE": "ledger.settings"}
    found = subprocess.run([sys.executable, "-c", probe], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert found.stdout.startswith(str(tmp_path / "installed")), found.stderr
