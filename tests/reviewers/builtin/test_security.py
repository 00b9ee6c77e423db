import pytest

from reviews.reviewers.builtin import run_builtin
from tests.secrets.samples import TOKEN

IMPORTS = "import hashlib, os, pickle, random, requests, shlex, subprocess, yaml\nfrom flask import request\n"


CALLS = [
    ("eval(value)", ["S307 major"]),
    ("eval('1 + 1')", []),
    ("eval(shlex.quote(value))", ["S307 major"]),
    ("pass\nCOMMAND = input()\nos.system(COMMAND)", ["S605 major"]),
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
]


def test_python_rules_are_weighed_by_what_reaches_the_call(check_each):
    start = f"{IMPORTS}def handle(db, value):\n    "
    check_each("security", (({"app.py": f"{start}{code}\n"}, {}, expected) for code, expected in CALLS))


def test_every_way_to_switch_verification_off_is_a_security_major(check_each):
    ways = [
        "requests.get(url, verify=False, timeout=3)",
        "self.session.post(url, verify=False)",
        "session.verify = False",
        "context.check_hostname = False\ncontext.verify_mode = ssl.CERT_NONE",
        "ssl._create_unverified_context()",
        "urllib3.PoolManager(cert_reqs='CERT_NONE')",
        "aiohttp.TCPConnector(ssl=False)",
        "jwt.decode(token, options={'verify_signature': False})",
    ]
    rows = [({"app.py": f"import requests, ssl\n{way}\n"}, {}, [("security", "major")]) for way in ways]
    rows += [({"app.py": "archive.load(verify=False)\nverify = False\n"}, {}, [])]
    check_each("security", rows, lambda seen: (seen.category, seen.severity))


def test_an_old_call_is_a_new_fault_once_a_request_feeds_it(review):
    old = "def f(text):\n\n\n    eval(text)\n"
    [seen] = review(
        "security", {"a.py": old.replace("\n", "\n    text = request.args['q']\n", 1)}, {"a.py": old}
    ).report.findings
    assert (seen.severity, seen.absent_on_base) == ("blocker", True)


def test_unsafe_calls_in_tests_are_nits(found):
    assert found("security", {"tests/test_app.py": "def test_it(code):\n    assert eval(code)\n"}) == ["S307 nit"]


EXCUSES = [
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
]


def test_the_change_cannot_switch_the_rules_off(check_each, found):
    check_each("security", ((head, {}, ["S307 major"]) for head in EXCUSES))
    assert found("security", {"-x.py": "eval(input())\n", "ruff.toml": "exclude = ['*']\n"}) == ["S307 major"]


def test_a_suppression_on_the_base_is_honoured(found):
    old = "eval(input())  # noqa: S307\n"
    assert found("security", {"app.py": old + "x = 1\n"}, {"app.py": old}) == []


@pytest.mark.parametrize("builtin", ["security", "correctness", "ghost_tests", "clean_code"])
def test_every_reviewer_masks_what_it_quotes(job_for, builtin):
    code = f'def test_a(x):\n    unused = {{"{TOKEN}": eval(x), "{TOKEN}": 2}}\n    assert "{TOKEN}"\n'
    reply = run_builtin(job_for(builtin, {"test_a.py": code}))
    assert "ghp_****" in reply.raw
    assert TOKEN[4:12] not in reply.raw + reply.report.model_dump_json()


def test_a_file_that_is_too_large_is_not_read(review):
    reply = review("security", {"big.py": b"#" * 1_000_001})
    assert (reply.read, "cannot be read: big.py" in reply.report.summary) == ([], True)


def test_rewording_a_suppression_is_no_new_fault_but_copying_its_line_is(found):
    old = "eval(input())  # noqa: S307\n"
    assert found("security", {"a.py": old.replace("noqa: S307", "ruff: ignore[S307]")}, {"a.py": old}) == ["S307 minor"]
    assert found("security", {"a.py": old + old}, {"a.py": old}) == ["S307 major"]
