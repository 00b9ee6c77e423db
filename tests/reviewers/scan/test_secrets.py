import base64
import string

import pytest

from reviews.errors import Refusal
from reviews.reviewers.scan import history, texts
from reviews.rules.limits import Limits
from tests.secrets.samples import KEY, KEY_LINES, TOKEN, noise

BLOCKER, MAJOR = "secret blocker", "hard-coded-credential major"
LEAK = f'token = "{TOKEN}"\n'


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("path", "text", "secret", "expected"),
    [
        ("main.go", 'const key = "{}"', TOKEN, BLOCKER),
        ("README.md", "Use {}", TOKEN, BLOCKER),
        ("app.py", 'KEY = "{}"  # pragma: allowlist secret', "AKIA" + noise(16, string.ascii_uppercase), BLOCKER),
        ("app.rb", "Stripe.api_key = '{}'", "sk_live_" + noise(60), BLOCKER),
        (".env", "AWS_SECRET_ACCESS_KEY={}", noise(40), BLOCKER),
        ("deploy/id_rsa", "{}", KEY, BLOCKER),
        ("deploy/prod_key.txt", "{}", KEY, BLOCKER),
        ("tests/server.key", "{}", KEY, BLOCKER),
        ("account.json", '{{"key": "{}"}}', KEY.replace("\n", "\\n"), BLOCKER),
        ("tls.yaml", "tls.key: {}", encoded(KEY), BLOCKER),
        ("bundle.min.js", "a=1;" * 3000 + 'k="{}"', TOKEN, BLOCKER),
        ("app.js", "const dbPassword = '{}';", "hunter2!x", MAJOR),
        ("app.py", 'API_KEY: str = "{}"', noise(32), MAJOR),
        ("app.py", 'KEY = os.getenv("SECRET_KEY", "{}")', noise(32), MAJOR),
        ("app.py", 'URL = "postgres://app:{}@db/app"', "s3cr3tpw9", MAJOR),
        ("config.yaml", "client_secret: {}", noise(24), MAJOR),
        ("secret.yaml", "password: {}", encoded("correct horse 9"), MAJOR),
        ("compose.yml", "- POSTGRES_PASSWORD={}", "Tr0ub4dor3", MAJOR),
        ("pod.yaml", "- name: DB_PASSWORD\n  value: {}", "Tr0ub4dor3", MAJOR),
        ("app.properties", "spring.datasource.password={}", "Tr0ub4dor3", MAJOR),
        ("prod.tfvars", 'db_password = "{}"', "Tr0ub4dor3", MAJOR),
        ("Dockerfile", "ENV API_TOKEN={}", noise(32), MAJOR),
        (".npmrc", "//npm.test/:_authToken={}", noise(32), MAJOR),
        ("bin/deploy", "#!/bin/sh\nexport API_TOKEN={}", noise(32), MAJOR),
        ("deploy.sh", "export API_TOKEN={}", noise(32), MAJOR),
        ("web.config", '<add value="Server=db;Password={};"/>', "Tr0ub4dor3", MAJOR),
    ],
    ids=lambda value: str(value)[:16],
)
def test_secrets_are_found_in_any_file_and_masked(scan_text, path, text, secret, expected):
    [seen] = scan_text(path, text.format(secret) + "\n")
    assert (f"{seen.rule} {seen.severity}", seen.category, seen.absent_on_base) == (expected, "security", True)
    assert seen.line == 1 + text.count("\n")
    assert (KEY_LINES[0] if "KEY--" in secret else secret)[-8:] not in seen.model_dump_json()


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("app.py", 'password = os.environ["DB_PASSWORD"]'),
        ("app.py", 'password = "your-password-1"'),
        ("app.py", 'token = "access_token"'),
        ("app.py", "password = hashed1"),
        ("app.py", 'secret = "${SECRET_1}"'),
        ("app.py", 'key = "AKIAIOSFODNN7EXAMPLE"'),
        ("app.py", 'url = f"https://user:{password}@host"'),
        ("app.py", f'FONT = "{noise(50)}AKIA{noise(16, string.ascii_uppercase)}{noise(51)}"'),
        ("app.py", 'HEADER = "-----BEGIN RSA PRIVATE KEY-----"'),
        ("app.py", 'digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"'),
        ("tests/test_login.py", 'password = "hunter2!x"'),
        ("values.yaml", "existingSecret: postgres-auth-v2"),
        ("values.yaml", "passwordSecret: pg-auth-7f9c2d"),
        ("values.yaml", "existingSecret: pg-auth-7f9c2dk4b8"),
        ("sealed.yaml", f"encryptedData:\n  password: AgB{noise(700)}=="),
        ("sops.yaml", f"password: ENC[AES256_GCM,data:{noise(20)},type:str]"),
        ("ci.yml", "token: ${{ secrets.TOKEN_2 }}"),
        ("app.properties", f"password={{cipher}}{noise(40)}"),
        ("app.yaml", f"password: $2b$12${noise(53)}"),
    ],
    ids=lambda value: value[:24],
)
def test_placeholders_names_and_encrypted_values_are_not_secrets(scan_text, path, line):
    assert scan_text(path, line + "\n") == []


@pytest.mark.parametrize(
    "saved", [LEAK.encode("utf-16"), b"#\0\n" + LEAK.encode(), f"é\r\n{LEAK}".encode("cp1252")], ids=len
)
def test_a_secret_is_found_however_its_file_was_saved(scan, saved):
    assert [(seen.rule, seen.absent_on_base) for seen in scan({".env": saved})] == [("secret", True)]


def test_an_old_token_is_out_of_scope_and_an_old_key_of_the_tests_is_left_alone(scan):
    base = {"app.py": LEAK + "\n" * 9, "tests/keys.py": KEY + "\n" * 9}
    [seen] = scan({path: text + "x = 1\n" for path, text in base.items()}, base=base)
    assert (seen.path, seen.line, seen.severity, seen.absent_on_base) == ("app.py", 1, "blocker", False)


def test_a_new_key_is_new_though_it_starts_like_the_old_one(scan):
    [seen] = scan({"tests/a.key": KEY.replace(KEY_LINES[2], noise(64, seed=7))}, base={"tests/a.key": KEY})
    assert (seen.severity, seen.absent_on_base) == ("blocker", True)
    assert noise(64, seed=7)[8:20] not in seen.evidence


@pytest.mark.parametrize(
    "later", [{"a.py": "token = None\n"}, {"a.py": None}, {"a.py": None, "b.py": "x = 1\n" * 20}], ids=len
)
@pytest.mark.parametrize("leak", [LEAK, KEY, LEAK.encode("utf-16")], ids=["token", "key", "utf-16"])
def test_a_secret_that_a_later_commit_deletes_still_blocks(histories, scan_diff, leak, later):
    base, leaking, _, head = histories.commit({}, {"a.py": leak}, {"c.py": "x = 1\n"}, later)
    [seen] = scan_diff(histories.diff(base, head), histories.git, base, head).findings
    assert (seen.is_security_blocker, seen.absent_on_base, seen.path, seen.line) == (True, True, "a.py", None)
    assert leaking[:10] in seen.title and "Revoke" in seen.fix and "rewrite" in seen.fix
    assert TOKEN[4:12] not in seen.model_dump_json()


def test_a_secret_in_many_commits_is_one_finding_and_removing_an_old_one_is_none(scan):
    assert [seen.line for seen in scan({"a.py": LEAK}, {"a.py": "x = 1\n" + LEAK})] == [2]
    assert scan({"a.py": None, "b.py": "x = 1\n" * 20 + LEAK}, {"b.py": "x = 1\n"}, base={"a.py": LEAK}) == []


def test_a_merge_and_a_message_are_scanned_and_the_bases_own_history_is_not(repo, scan_diff):
    repo.commit({"a.py": "x = 1\n"})
    repo.branch("work")
    repo.commit({"b.py": "x = 1\n"}, message=f"Use ghp_{noise(36, seed=1)}")
    repo.switch("main")
    repo.commit({"theirs.py": f"'ghp_{noise(36, seed=2)}'\n"})
    base = repo.commit({"theirs.py": None})
    repo.switch("work")
    repo.run("merge", "--no-commit", "main~")
    merge = repo.commit({"b.py": LEAK})
    repo.commit({"b.py": "x = 2\n"})
    repo.run("merge", "--no-edit", "main")
    findings = scan_diff(repo.git.diff(base, repo.head, Limits()), repo.git, base, repo.head).findings
    assert [(seen.path, merge[:10] in seen.title) for seen in findings] == [(None, False), ("b.py", True)]


@pytest.mark.parametrize(
    ("module", "bound", "value"),
    [(texts, "MOST_SECONDS", -1), (history, "_MOST_COMMITS", 1), (history, "LARGEST_FILE", 5)],
)
def test_a_scan_that_meets_a_bound_blocks(scan, monkeypatch, module, bound, value):
    monkeypatch.setattr(module, bound, value)
    findings = scan({"dump.sql": "select 1;\n"}, {"dump.sql": "\n"})
    assert [(seen.rule, seen.severity) for seen in findings] == [("scan-incomplete", "blocker")]


def test_a_file_too_large_to_read_whole_is_scanned_in_the_diff(scan, monkeypatch):
    monkeypatch.setattr(texts, "LARGEST_FILE", 5)
    assert [(seen.rule, seen.line) for seen in scan({"big.py": "\n" + LEAK})] == [("secret", 2)]


def test_a_commit_that_git_lacks_is_an_error(histories, scan_diff):
    base, head = histories.commit({}, {"a.py": "x = 1\n"})
    with pytest.raises(Refusal, match="git failed"):
        scan_diff(histories.diff(base, head), histories.git, base, "1" * 40)
