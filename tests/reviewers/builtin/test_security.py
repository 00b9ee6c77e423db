import random
import string

import pytest

from reviews.reviewers.builtin import run_builtin


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Made up at run time, so that no scanner takes this file for a leak."""
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = "ghp_" + noise(36)
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{noise(64)}\n{noise(63)}\n"
IMPORTS = "import hashlib, os, pickle, random, requests, shlex, subprocess, yaml\nfrom flask import request\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("eval(value)", ["S307 major"]),
        ("eval('1 + 1')", []),
        ("text = request.args['q']; eval(text)", ["S307 blocker"]),
        ("subprocess.run(f'ls {value}', shell=True)", ["S602 major"]),
        ("subprocess.run(f'ls {shlex.quote(value)}', shell=True)", []),
        ("subprocess.run('ls | wc', shell=True)", []),
        ("subprocess.run(['ls', value])", []),
        ("os.system('ls ' + request.form['folder'])", ["S605 blocker"]),
        ("db.execute(f\"SELECT * FROM users WHERE name = '{value}'\")", ["S608 major"]),
        ("db.execute('SELECT * FROM users WHERE id = ' + value)", ["S608 major"]),
        ("db.execute('SELECT * FROM users WHERE id = %s' % value)", ["S608 major"]),
        ("db.execute('SELECT * FROM users WHERE id = {}'.format(request.args['id']))", ["S608 blocker"]),
        ("db.execute(f'SELECT * FROM {value} WHERE id = ?', [1])", ["S608 minor"]),
        ("db.execute(f'SELECT * FROM {value} WHERE id = %s', [1])", ["S608 minor"]),
        ("db.execute(f'SELECT * FROM users WHERE id = {int(value)}')", []),
        ("db.execute('DELETE FROM users WHERE id IN (%s)' % value)", ["S608 major"]),
        ("db.execute(f'DELETE FROM users WHERE id IN ({placeholders})', value)", ["S608 minor"]),
        ("pickle.loads(value)", ["S301 major"]),
        ("yaml.load(value)", ["S506 major"]),
        ("requests.get(value, verify=False, timeout=3)", ["S501 major"]),
        ("requests.get(value)", ["S113 minor"]),
        ("hashlib.md5(value)", ["S324 minor"]),
        ("hashlib.md5(value.password)", ["S324 major"]),
        ("random.choice(value)", []),
        ("token = random.randint(0, 999999)", ["S311 major"]),
        ("os.chmod(value, 0o777)", ["S103 major"]),
        ("assert value", []),
    ],
)
def test_python_rules_are_weighed_by_what_reaches_the_call(found, code, expected):
    assert found("security", {"app.py": f"{IMPORTS}def handle(db, value):\n    {code}\n"}) == expected


def test_unsafe_calls_in_tests_are_nits(found):
    assert found("security", {"tests/test_app.py": "def test_it(code):\n    assert eval(code)\n"}) == ["S307 nit"]


@pytest.mark.parametrize(
    "head",
    [
        {"app.py": "eval(input())  # noqa: S307\n"},
        {"app.py": "eval(input())  # NOQA\n"},
        {"app.py": "# ruff: noqa\neval(input())\n"},
        {"app.py": "# ruff: disable[S307]\neval(input())\n# ruff: enable[S307]\n"},
        {"app.py": "eval(input())  # ruff: ignore[S307]\n"},
        {"app.py": "eval(input())\n", "ruff.toml": "exclude = ['*']\n"},
        {"app.py": b"print('a')\reval(input())\n"},
        {"venv/app.py": "eval(input())\n", ".ignore": "*\n"},
        {"-x [1] *.py": "eval(input())\n"},
        {"bin/tool": "#!/usr/bin/env python3\neval(input())\n"},
    ],
)
def test_the_change_cannot_switch_the_rules_off(found, head):
    assert found("security", head) == ["S307 major"]


def test_a_suppression_on_the_base_is_honoured(found):
    old = "eval(input())  # noqa: S307\n"
    assert found("security", {"app.py": old + "x = 1\n"}, {"app.py": old}) == []


@pytest.mark.parametrize(
    ("path", "text", "secret", "expected"),
    [
        ("main.go", 'const key = "{}"', TOKEN, "secret blocker"),
        ("README.md", "Use {}", TOKEN, "secret blocker"),
        (
            "app.py",
            'KEY = "{}"  # pragma: allowlist secret',
            "AKIA" + noise(16, string.ascii_uppercase),
            "secret blocker",
        ),
        ("app.rb", "Stripe.api_key = '{}'", "sk_live_" + noise(60), "secret blocker"),
        (".env", "AWS_SECRET_ACCESS_KEY={}", noise(40), "secret blocker"),
        ("deploy/id_rsa", "{}", KEY, "secret blocker"),
        ("account.json", '{{"key": "{}"}}', KEY.replace("\n", "\\n"), "secret blocker"),
        ("tests/server.key", "{}", KEY, "secret minor"),
        ("app.js", "const dbPassword = '{}';", "hunter2!x", "hard-coded-credential major"),
        ("app.py", 'API_KEY: str = "{}"', noise(32), "hard-coded-credential major"),
        ("app.py", 'KEY = os.getenv("SECRET_KEY", "{}")', noise(32), "hard-coded-credential major"),
        ("config.yaml", "client_secret: {}", noise(24), "hard-coded-credential major"),
        ("app.py", 'URL = "postgres://app:{}@db/app"', "s3cr3tpw9", "hard-coded-credential major"),
        ("bundle.min.js", "a=1;" * 3000 + 'k="{}"', TOKEN, "secret blocker"),
    ],
    ids=lambda value: value[:16],
)
def test_secrets_are_found_in_any_language_and_masked(review, path, text, secret, expected):
    reply = review("security", {path: text.format(secret) + "\n"})
    [seen] = reply.report.findings
    assert (f"{seen.rule} {seen.severity}", seen.category, seen.line) == (expected, "security", 1)
    assert secret[-8:].strip() not in reply.raw + reply.report.model_dump_json()
    assert reply.read == ([path] if path.endswith(".py") else [])


@pytest.mark.parametrize(
    "line",
    [
        'password = os.environ["DB_PASSWORD"]',
        'password = "your-password-1"',
        'token = "access_token"',
        'secret = "${SECRET_1}"',
        'key = "AKIAIOSFODNN7EXAMPLE"',
        'url = f"https://user:{password}@host"',
        f'FONT = "{noise(50)}AKIA{noise(16, string.ascii_uppercase)}{noise(51)}"',
        'HEADER = "-----BEGIN RSA PRIVATE KEY-----"',
        'digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"',
    ],
)
def test_placeholders_and_names_are_not_secrets(found, line):
    assert found("security", {"app.py": line + "\n"}) == []


@pytest.mark.parametrize("builtin", ["security", "correctness", "ghost_tests", "clean_code"])
def test_every_reviewer_masks_what_it_quotes(job_for, builtin):
    code = f'def test_a():\n    unused = {{"{TOKEN}": 1, "{TOKEN}": 2}}\n    assert "{TOKEN}"\n'
    reply = run_builtin(job_for(builtin, {"test_a.py": code}))
    assert "ghp_****" in reply.raw
    assert TOKEN[4:12] not in reply.raw + reply.report.model_dump_json()


def test_a_secret_in_a_file_too_large_to_read_is_still_found(review):
    reply = review("security", {"big.py": ("#" * 999 + "\n") * 1001 + f"key = '{TOKEN}'\n"})
    assert [(seen.rule, seen.line) for seen in reply.report.findings] == [("secret", 1002)]
    assert reply.read == []
    assert "Too large to read: big.py" in reply.report.summary


def test_rewording_a_suppression_is_no_new_fault_but_copying_its_line_is(found):
    old = "eval(input())  # noqa: S307\n"
    assert found("security", {"a.py": old.replace("noqa: S307", "ruff: ignore[S307]")}, {"a.py": old}) == ["S307 minor"]
    assert found("security", {"a.py": old + old}, {"a.py": old}) == ["S307 major"]
