"""Keeping a command, and the change's code that it loads, away from the ledger, with bubblewrap.

In a user namespace of its own it cannot look into other processes, so the ledger's environment is closed to it.
What it must not read is hidden. What it could edit in order to be run later, unconfined, is read-only.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from reviews.config import Config, home
from reviews.errors import Refusal
from reviews.reviewers.commands.folders import search_path
from reviews.reviewers.commands.linters.tools import lent_folder, runs_code
from reviews.reviewers.job import Job

_ISOLATED = ("--unshare-user", "--unshare-ipc", "--cap-drop", "ALL", "--bind", "/", "/", "--dev", "/dev")
_NOBODY = "65534"
_DEVICES = ("dri", "fuse", "kfd", "kvm", "nvidia*")
_SYSTEM = "/bin /boot /etc /lib /lib32 /lib64 /proc/sys /proc/sysrq-trigger /sbin /sys /usr /var/spool"
# These start programs outside the confinement, or hand out keys.
_SERVICES = "/run/dbus /run/systemd/private /run/credentials /run/secrets"
_USER_SERVICES = "bus systemd keyring gnupg"
_USER_KEYS = ".ssh .gnupg .git-credentials .config/gh .pgpass .pg_service.conf .postgresql"
_CACHES = """
    .cache .npm .yarn .bun .pnpm-store .local/share/pnpm .local/share/uv .local/state .cargo go .m2 .gradle .ivy2 .sbt
    .gem .bundle .nuget .dotnet .composer .pub-cache .semgrep .claude .claude.json .codex .gemini
"""
_LEDGER_FILES = re.compile(r"secret|config\.toml|backups|mirrors|.*\.(sqlite3.*|pem)")


class Access(Enum):
    WRITE = "--bind-try"
    READ = "--ro-bind-try"
    NONE = "--tmpfs"


def why_unconfined(config: Config) -> str:
    """Empty where commands are confined."""
    if not config.commands.confine:
        return "config.toml sets commands.confine to false"
    program = shutil.which("bwrap", path=search_path())
    return _try_out(program) if program else "bubblewrap is not installed"


@cache
def _try_out(program: str) -> str:
    tried = subprocess.run([program, *_ISOLATED, "/bin/sh", "-c", ":"], env={}, capture_output=True, text=True)
    return f"bubblewrap does not work here ({tried.stderr.strip()})" if tried.returncode else ""


def confinement(job: Job, root: Path, objects: Path | None) -> tuple[str, ...]:
    """The words to put before a command whose own folder is `root`, and which borrows git's `objects`."""
    if reason := why_unconfined(job.config):
        if job.brought and runs_code(job.reviewer):
            raise Refusal("unconfined", f"Commands run on commits from elsewhere only when confined, and {reason}.")
        return ()
    data, user = home().resolve(), Path(os.path.realpath(os.path.expanduser("~")))
    repository = [objects.parent, objects] if objects else []
    named = [os.environ.get(name, "") for name in job.reviewer.env]
    writable = [*(path for path in named if os.path.isdir(path)), *job.config.commands.writable]
    plan = _home_plan(user) if user.is_dir() and user != Path("/") else {}
    plan |= _each(Access.READ, [*_SYSTEM.split(), *_own_code(), *repository, lent_folder(job) or ""])
    plan |= _each(Access.WRITE, map(os.path.expanduser, writable))
    plan = {path: access for path, access in plan.items() if not path.is_relative_to(data)}
    plan |= _each(Access.NONE, [data, root.parent, *_ways_in(job.config, user)])
    plan |= _each(Access.READ, [*_named_scripts(job, data), *repository[1:]]) | {root: Access.WRITE}
    # A folder that is mounted cannot be renamed, so nobody can put another data folder in the place of ours.
    for parent in data.parents[:-1]:
        plan.setdefault(parent, _inherited(plan, parent))
    words = [shutil.which("bwrap", path=search_path()) or "bwrap", *_ISOLATED]
    # Codex builds a sandbox of its own inside this one, which the kernel refuses to a root without capabilities.
    words += ["--uid", _NOBODY, "--gid", _NOBODY] if job.reviewer.agent and os.geteuid() == 0 else []
    for device in (path for pattern in _DEVICES for path in Path("/dev").glob(pattern)):
        words += ["--dev-bind-try", str(device), str(device)]
    for path in sorted(plan):
        if plan[path] is Access.READ and _inherited(plan, path) is Access.READ:
            continue  # each mount slows all later ones
        if plan[path] is not Access.NONE:
            words += [plan[path].value, str(path), str(path)]
        elif path == user and path != data:
            (root / "home").mkdir()
            words += ["--bind", str(root / "home"), str(path)]
            words += [word for link in user.iterdir() if link.is_symlink() for word in _same_link(link)]
        else:
            words += ["--tmpfs", str(path)] if path.is_dir() else ["--dev-bind", os.devnull, str(path)]
    return (*words, "--")


def _inherited(plan: dict[Path, Access], path: Path) -> Access:
    return next((plan[above] for above in path.parents if above in plan), Access.WRITE)


def _each(access: Access, paths: Iterable[str | Path]) -> dict[Path, Access]:
    return {Path(os.path.realpath(path)): access for path in paths if os.path.isabs(path) and os.path.exists(path)}


def _same_link(link: Path) -> list[str]:
    return ["--symlink", os.readlink(link), str(link)]


def _home_plan(user: Path) -> dict[Path, Access]:
    """A stand-in for the home folder shows all that it holds. New entries, such as a .gitconfig, go with the copy."""
    if os.access(user, os.W_OK) and not os.path.lexists(user / ".cache"):
        (user / ".cache").mkdir(mode=0o700, exist_ok=True)
    entries = [entry for entry in user.iterdir() if not entry.is_symlink()] if os.access(user, os.R_OK) else []
    caches = [user / name for name in _CACHES.split()]
    return {user: Access.NONE} | _each(Access.READ, entries) | _each(Access.WRITE, caches) if entries else {}


def _own_code() -> list[str | Path]:
    """The ledger's modules, its Python, and every folder that it takes a program from."""
    packages = [Path(__file__).parents[3] / name for name in ("ledger", "reviews", "templates")]
    programs = [folder for folder in search_path().split(os.pathsep) if not folder.startswith(("/usr/", "/bin"))]
    return [*packages, sys.prefix, sys.base_prefix, *programs]


def _ways_in(config: Config, user: Path) -> Iterator[str | Path]:
    """The keys, sockets and database files that lie outside the data folder."""
    session = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.geteuid()}"
    yield from _SERVICES.split()
    yield from (f"{session}/{name}" for name in _USER_SERVICES.split())
    yield from (user / name for name in _USER_KEYS.split())
    yield from (os.environ.get(name, "") for name in ("PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY"))
    yield from map(os.path.expanduser, config.commands.hidden)
    yield "/etc/review-ledger.env"
    yield home() / os.path.expanduser(config.github.private_key_file)
    # These may be links to somewhere else.
    yield from (home() / name for name in ("secret", "config.toml", "policies", "backups", "mirrors"))
    yield from home().glob("signing-key-*.pem")
    database = urlsplit(os.environ.get("DATABASE_URL", ""))
    options = {name: values[-1] for name, values in parse_qs(database.query).items()}
    if database.scheme.startswith(("postgres", "pgsql")):
        yield from (options.get(name, "") for name in ("passfile", "sslkey"))
        # Through its socket, PostgreSQL lets this user in without a password.
        host = unquote(database.netloc.rpartition("@")[2].partition(":")[0])
        for folder in (host, options.get("host", ""), os.environ.get("PGHOST", ""), "/run/postgresql", "/tmp"):
            yield from Path(folder).glob(f".s.PGSQL.{options.get('port') or database.port or '*[0-9]'}")
    else:
        file = os.path.realpath(unquote(database.path[1:]) or home() / "ledger.sqlite3")
        yield from (file + suffix for suffix in ("", "-wal", "-shm") if not file.startswith(f"{home().resolve()}/"))


def _named_scripts(job: Job, data: Path) -> list[Path]:
    """An operator may keep a script or a linter's settings in the data folder, and name it in the command."""
    words = [word for part in job.reviewer.command or [] for word in (part, *re.split(r"""[\s"'=;]+""", part))]
    files = _each(Access.READ, filter(os.path.isfile, words))
    return [file for file in files if file.is_relative_to(data) and not _is_the_ledgers(file, job.config, data)]


def _is_the_ledgers(file: Path, config: Config, data: Path) -> bool:
    top = file.relative_to(data).parts[0]
    is_policy = top == "policies" and file.suffix == ".toml"
    return is_policy or bool(_LEDGER_FILES.fullmatch(top)) or file == data / config.github.private_key_file
