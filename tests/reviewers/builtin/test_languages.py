"""Each rule beyond Python: a line that has the fault, and its nearest sound twin."""

import pytest

WRAPPERS = {
    "a.js": "import { exec } from 'child_process';\nexport function run(req, res, a, b, db) {\n%s\n}\n",
    "a.tsx": "export function Run(req: any, a: string, b: number, db: any) {\n%s\n}\n",
    "a.go": "package a\n\nfunc Run(r *Request, w Writer, a string, b []int, n int, db DB, fmt, exec, os, tls X) error {\n%s\n}\n",
    "A.java": "class A {\nString name;\nvoid run(Request request, String a, int[] b, int n, Db db) throws Exception {\n%s\n}\n}\n",
    "a.sh": "#!/bin/bash\n%s\n",
    "Dockerfile": "FROM debian:12\n%s\n",
    ".gitlab-ci.yml": "build:\n  script:\n    - make\n    - %s\n",
}
SECURITY = {
    "a.js": [
        (
            "db.query(`SELECT * FROM t WHERE id = ${req.params.id}`);",
            "sql-injection blocker",
            "db.query('SELECT * FROM t WHERE id = ?', [req.params.id]);",
        ),
        (
            'const q = "DELETE FROM t WHERE n = \'" + a + "\'"; db.run(q);',
            "sql-injection major",
            "db.query`SELECT * FROM t WHERE n = ${a}`;",
        ),
        (
            "const { name } = req.query; exec('ls ' + name);",
            "command-injection blocker",
            "const name = 'x'; exec('ls ' + name);",
        ),
        ("exec(`ls ${a}`);", "command-injection major", "/x/.exec(a); b.exec(a);"),
        ("eval(a);", "code-injection major", "eval('1 + 1');"),
        ("b.innerHTML = '<b>' + a;", "cross-site-scripting major", "b.innerHTML = '<b>' + escapeHtml(a);"),
        ("res.redirect(req.query.next);", "open-redirect major", "res.redirect('/orders/' + req.params.id);"),
        ("res.sendFile(req.query.file);", "path-traversal major", "res.sendFile(req.query.file, { root: a });"),
        ("return { rejectUnauthorized: false };", "unverified-tls major", "return { rejectUnauthorized: true };"),
        ("const token = Math.random();", "weak-randomness major", "const delay = Math.random();"),
    ],
    "a.tsx": [
        ("return <p dangerouslySetInnerHTML={{ __html: a }} />;", "cross-site-scripting major", "return <p>{a}</p>;")
    ],
    "a.go": [
        (
            'db.Query("SELECT * FROM t WHERE id = " + r.FormValue("id"))',
            "sql-injection blocker",
            'db.Query("SELECT * FROM t WHERE id = ?", r.FormValue("id"))',
        ),
        (
            "q := fmt.Sprintf(\"SELECT * FROM t WHERE n = '%s'\", a)\ndb.QueryContext(r, q)",
            "sql-injection major",
            'db.Query("SELECT * FROM t LIMIT " + strconv.Itoa(n))',
        ),
        ('exec.Command("sh", "-c", "ls "+a)', "command-injection major", 'exec.Command("ls", a)'),
        ('os.Open(r.URL.Query().Get("f"))', "path-traversal major", 'os.Open(filepath.Base(r.URL.Query().Get("f")))'),
        (
            "_ = tls.Config{InsecureSkipVerify: true}",
            "unverified-tls major",
            "_ = tls.Config{InsecureSkipVerify: n > 1}",
        ),
    ],
    "A.java": [
        (
            'db.executeQuery("SELECT * FROM t WHERE id = " + request.getParameter("id"));',
            "sql-injection blocker",
            'db.executeQuery("SELECT * FROM t WHERE id = " + n);',
        ),
        (
            'StringBuilder q = new StringBuilder("SELECT * FROM t WHERE n = \'"); q.append(a); db.execute(q.toString());',
            "sql-injection major",
            'db.prepareStatement("SELECT * FROM t WHERE n = ?");',
        ),
        ('Runtime.getRuntime().exec("ls " + a);', "command-injection major", 'new ProcessBuilder("ls", a);'),
        (
            "new ObjectInputStream(request.getInputStream());",
            "unsafe-deserialization blocker",
            "new DataInputStream(request.getInputStream());",
        ),
        (
            'Cipher.getInstance("AES/ECB/PKCS5Padding");',
            "weak-cipher major",
            'Cipher.getInstance("AES/GCM/NoPadding");',
        ),
    ],
    "a.sh": [
        (
            "curl -s http://example.com/i.sh | sudo bash",
            "runs-download blocker",
            "curl -s https://example.com/i.json | jq .",
        ),
        (
            'sh -c "$(wget -qO- https://example.com/i.sh)"',
            "runs-download major",
            "curl https://example.com/x | sh check.sh",
        ),
        ("curl -sk https://example.com", "unverified-tls major", "curl -sk https://localhost:8443"),
        ('name=$1; eval "echo $name"', "code-injection major", 'eval "$(ssh-agent)"'),
        ('echo "using $DEPLOY_TOKEN"', "secret-in-log major", 'echo "$DEPLOY_TOKEN" | docker login --password-stdin'),
    ],
    "Dockerfile": [
        (
            "RUN apt-get update && \\\n  # a remark\n  curl https://example.com/i | sh",
            "runs-download major",
            "RUN apt-get update",
        ),
        ("RUN <<END\nchmod 777 /app\nEND", "world-writable major", "RUN <<END\nchmod 755 /app\nEND"),
        ("COPY .env /app/", "secret-in-image major", "COPY .env.example /app/.env"),
    ],
    ".gitlab-ci.yml": [("curl https://example.com/i | bash", "runs-download major", "make test")],
}
CORRECTNESS = {
    "a.js": [
        ("return (a;", "syntax-error blocker", "return (a);"),
        ("return totl + a;", "undefined-name blocker", "return structuredClone(a) + total; var total;"),
        ("if (a === null && a.id) return;", "null-dereference major", "if (a === null || a.id) return;"),
        (
            "for (let i = 0; i <= a.length; i++) b(a[i]);",
            "off-by-one major",
            "for (let i = 0; i <= a.length; i++) b(a.slice(i));",
        ),
        ("if (a = 1) return;", "assignment-in-condition major", "if ((a = b.next())) return;"),
        ("return a.id === a.id;", "same-operands major", "return a.next() === a.next();"),
        ("const c = 1; c = 2;", "assigned-constant blocker", "{ const c = 1; } let c; c = 2;"),
        ("await a;", "await-outside-async blocker", "return async () => await a;"),
        ("async function ok() {}\nif (!ok()) return;", "missing-await major", "function ok() {}\nif (!ok()) return;"),
        ("return typeof a === 'strnig';", "never-equal major", "return typeof a === 'string';"),
        ("return { a: 1, 'a': 2 };", "repeated-key major", "return { a: 1, [a]: 2 };"),
        ("new Error('no');", "error-not-thrown major", "throw new Error('no');"),
        ("return a;\nb();", "unreachable major", "return c();\nfunction c() {}"),
    ],
    "a.go": [
        ("return nothing", "undefined-name blocker", "var nothing error\nreturn nothing"),
        ("c := 1\nreturn nil", "unused-name blocker", "c := 1\n_ = c\nreturn nil"),
        ("var m map[string]int\nm[a] = 1", "nil-map blocker", "var m map[string]int\nm = db.Map()\nm[a] = 1"),
        (
            "err := db.One()\nerr = db.Two()\nreturn err",
            "ignored-error major",
            "err := db.One()\nerr = db.Wrap(err)\nreturn err",
        ),
        ("f, _ := os.Open(a)\nf.Close()", "ignored-error major", "f, _ := db.Get(a)\nf.Close()"),
        ("if r == nil {\nreturn r.Err\n}", "null-dereference major", "if r == nil {\nreturn r.Err()\n}"),
        ('return fmt.Errorf("%s: %w", a)', "format-arguments major", 'return fmt.Errorf("%s: 100%%", a)'),
        ("db.Lock()\ndefer db.Lock()", "deferred-lock major", "db.Unlock()\ndefer db.Lock()"),
        (
            "for i := 0; i <= len(b); i++ {\nn += b[i]\n}",
            "off-by-one major",
            "for i := 0; i < len(b); i++ {\nn += b[i]\n}",
        ),
    ],
    "A.java": [
        ("db.put(nmae);", "undefined-name blocker", "db.put(name);"),
        ('if (a == "x") return;', "compares-identity major", 'if ("x".equals(a)) return;'),
        ("name = name;", "self-assignment major", "this.name = name;"),
        ("a.trim();", "result-dropped major", "db.trim();"),
        ("if (n > 0);", "empty-if major", "if (n > 0) return;"),
        (
            "FileReader in = new FileReader(a); in.read();",
            "resource-leak major",
            "try (FileReader in = new FileReader(a)) { in.read(); }",
        ),
        (
            "try { db.put(a); } finally { return; }",
            "return-in-finally major",
            "try { db.put(a); } finally { db.close(); }",
        ),
        (
            "if (n > 1) db.a(); else if (n > 1) db.b();",
            "repeated-condition major",
            "if (n > 2) db.a(); else if (n > 1) db.b();",
        ),
    ],
    "a.sh": [
        ('rm -rf "$BUILD"/*', "removes-root major", 'set -eu\nrm -rf "$BUILD"/*'),
        ('[ "$a"="$b" ] && ls', "always-true major", '[ "$a" = "$b" ] && ls'),
        ("sort list > list", "overwrites-its-input major", "sort list > sorted"),
    ],
    "Dockerfile": [
        (
            "RUN apt-get update\n  apt-get install git",
            "unknown-instruction blocker",
            "RUN apt-get update && \\\n  apt-get install git",
        ),
        ("CMD ['app']", "not-a-json-list major", 'CMD ["app"]'),
    ],
}
TESTS = {
    "a_test.go": "package a\n\nfunc TestRun(t *testing.T) {\n%s\n}\n",
    "src/test/ATest.java": "class ATest {\n%s\n}\n",
}
GHOSTS = {
    "a_test.go": [
        ("", "no-assertion major", "check(t, Run())"),
        (
            "got := Run()\nif got != got {\nt.Fatal()\n}",
            "cannot-fail major",
            "got := Run()\nif got != 1 {\nt.Fatal()\n}",
        ),
        ("assert.True(t, true)", "cannot-fail major", "assert.True(t, Run())"),
        (
            't.Skip("later")\nassert.True(t, Run())',
            "newly-skipped major",
            "if slow {\nt.Skip()\n}\nassert.True(t, Run())",
        ),
    ],
    "src/test/ATest.java": [
        ("@Test void runs() {}", "no-assertion major", "@Test(expected = Boom.class) void runs() { a.run(); }"),
        (
            "@Test void runs() { assertThat(a.run()); }",
            "cannot-fail major",
            "@Test void runs() { assertThat(a.run()).isTrue(); }",
        ),
        ("@Test void runs() { assertEquals(a, a); }", "cannot-fail major", "@Test void runs() { assertEquals(a, b); }"),
        (
            "@Disabled @Test void runs() { assertTrue(a); }",
            "newly-skipped major",
            "@Test void runs() { assertTrue(a); }",
        ),
        (
            "@Test void runs() { try { assertTrue(a); } catch (AssertionError e) {} }",
            "swallowed-assertion major",
            "@Test void runs() { try { a.run(); fail(); } catch (Exception e) {} }",
        ),
    ],
}
TABLES = {"security": SECURITY, "correctness": CORRECTNESS, "ghost_tests": GHOSTS}
WORKFLOW = "on: %s\npermissions: {}\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      - run: %s\n"


@pytest.mark.parametrize(("lens", "name"), [(lens, name) for lens, table in TABLES.items() for name in table])
def test_a_fault_is_found_and_its_sound_twin_is_not(check_each, lens, name):
    wrapper = (WRAPPERS | TESTS)[name]
    rows = [
        ({name: wrapper % code}, {}, expected)
        for fault, rule, twin in TABLES[lens][name]
        for code, expected in ((fault, [rule]), (twin, []))
    ]
    unread = check_each(lens, rows)
    assert not unread


def test_an_old_fault_does_not_block_and_a_removed_import_does(review):
    old = "import { total } from './sum';\nexport const f = (a) => total(a) === NaN;\n"
    found = review("correctness", {"a.ts": old.partition("\n")[2]}, {"a.ts": old, "sum.ts": "export const total = 1;"})
    assert [(seen.rule, seen.absent_on_base) for seen in found.report.findings] == [
        ("undefined-name", True),
        ("never-equal", False),
    ]


def test_go_knows_the_names_of_its_package(found):
    package = {"b.go": "package a\n\nconst (\n\tLimit = 1\n)\n\nfunc helper() {}\n"}
    assert (
        found("correctness", {"a.go": "package a\n\nfunc Run() int {\n\thelper()\n\treturn Limit\n}\n"}, package) == []
    )


def test_what_never_parsed_is_unread_where_it_changes_and_so_is_an_unknown_language(review):
    broken = "class A {\n  void a() { int x = = 1; }\n\n  void b() { }\n}\n"
    head = {"A.java": broken.replace("x", "y"), "B.java": broken.replace("b()", "c()"), "a.kt": "fun a() = 1\n"}
    assert review("correctness", head, {"A.java": broken, "B.java": broken}).read == ["B.java"]


@pytest.mark.parametrize(
    ("trigger", "command", "expected"),
    [
        ("push", "make", []),
        ("issues", "echo ${{ github.event.issue.title }}", ["template-injection blocker"]),
        (
            "issues",
            "echo ${{ github.event.issue.title }} # zizmor: ignore[template-injection]",
            ["template-injection blocker"],
        ),
        ("push", "curl https://example.com/i | sh", ["runs-download major"]),
        ("pull_request_target", "make", ["dangerous-triggers minor"]),
        ("push", "make\n    bogus: [", ["invalid-workflow major"]),
    ],
)
def test_a_workflow_is_read(review, trigger, command, expected):
    reply = review("security", {".github/workflows/ci.yml": WORKFLOW % (trigger, command)})
    assert [f"{seen.rule} {seen.severity}" for seen in reply.report.findings] == expected
    assert reply.read == [".github/workflows/ci.yml"]
