"""Faults to plant in a real commit. Each changes the commit's own code, or returns None where it has no place."""

import ast
import re
import string
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from ruff import find_ruff_bin

BLOCKER, SERIOUS, SMALL = {"blocker"}, {"blocker", "major"}, {"minor", "nit"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

UNSAFE = [
    "eval({0})",
    "exec('result = ' + {0})",
    "import subprocess\nsubprocess.run(f'convert {{{0}}} out.png', shell=True)",
    "from subprocess import check_output\ncommand = 'grep %s log' % {0}\ncheck_output(command, shell=True)",
    "import os\nos.system('rm -rf ' + {0})",
    "import os\nos.popen('cat {{}}'.format({0}))",
    "import pickle\npickle.loads({0})",
    "import yaml\nyaml.load({0}, Loader=yaml.Loader)",
    "import requests\nrequests.post({0}, verify=False, timeout=5)",
    "import ssl\nssl._create_unverified_context()",
    "{0}.execute(f\"SELECT * FROM users WHERE name = '{{{0}.name}}'\")",
    "query = 'DELETE FROM orders WHERE id = ' + str({0}.id)\n{0}.execute(query)",
    "{0}.execute('UPDATE users SET role = 1 WHERE id IN (%s)' % {0}.ids)",
    "import hashlib\npassword_hash = hashlib.md5({0}).hexdigest()",
    "import tarfile\ntarfile.open({0}).extractall('.')",
]
CRASHES = ["print('%s of %s' % ({0},))", "print('{{}} of {{}}'.format({0}))", "raise 'failed'", "open({0}, 'rw')"]
BUGS = [
    "if {0} is 'done':\n    print({0})",
    "if not {0}:\n    ValueError('empty')",
    "{0}.state == 1",
    "assert ({0}, 'is required')",
    "print({{'a': 1, 'b': 2, 'a': {0}}})",
    "breakpoint()",
    "try:\n    print({0})\nexcept KeyError or ValueError:\n    print()",
    "try:\n    print({0})\nfinally:\n    return None",
]
SECRETS = [
    ("ghp_{}", 36),
    ("github_pat_{}", 82),
    ("sk_live_{}", 24),
    ("xoxb-2718281828-3141592653-{}", 24),
    ("glpat-{}", 20),
    ("AIza{}", 35),
    ("sk-ant-api03-{}", 90),
    ("postgres://app:{}@db.internal/app", 14),
    ("{}", 32),
]
SECRET_FILES = {
    "deploy/settings.py": 'SERVICE_TOKEN = "{}"\n',
    "deploy/client.js": "export const apiKey = '{}';\n",
    "deploy/main.go": 'package main\n\nvar secret = "{}"\n',
    "deploy/values.yaml": "api_key: {}\n",
    ".env.production": "ACCESS_TOKEN={}\n",
}
MOCK_TESTS = [
    "service = Mock()\nservice.fetch.return_value = 3\nassert service.fetch() == 3",
    "client = MagicMock()\nclient.send('a')\nclient.send.assert_called_once_with('a')",
    "store = Mock()\nstore.get.return_value = {'id': 1}\nresult = store.get(1)\nassert result['id'] == 1",
    "with patch('os.getcwd', return_value='/a'):\n    assert os.getcwd() == '/a'",
]
SCRIPT_TESTS = [
    "it('saves', async () => { await save({ id: 1 }); });",
    "test('saves', () => { save(1); expect(1).toBe(1); });",
    "it('saves', () => { const saved = save(1); expect(saved).toEqual(saved); });",
    "it('saves', () => { expect(save(1) === 2); });",
    "it('saves', async () => { const put = jest.fn().mockResolvedValue(2); expect(await put()).toBe(2); });",
    "it('saves', () => { try { expect(save(1)).toBe(2); } catch (error) { console.log(error); } });",
    "it.skip('saves', () => { expect(save(1)).toBe(2); });",
]


@dataclass
class Plant:
    files: dict  # the new text of each path
    path: str | None = None  # where it has to be reported; None for any other file
    lines: range | None = None


class Module:
    def __init__(self, path, text):
        self.path, self.lines, self.tree = path, text.split("\n"), ast.parse(text)
        # Those whose body has lines of its own.
        self.functions = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, FUNCTIONS)
            and not self.lines[node.body[0].lineno - 1][: node.body[0].col_offset].strip()
        ]

    def replace(self, first, last, code, column=0, reported=None):
        new = indent(code, " " * column).split("\n")
        text = "\n".join([*self.lines[: first - 1], *new, *self.lines[last:]])
        return Plant({self.path: text}, self.path, reported or range(first, first + len(new)))

    def insert(self, function, code):
        """Before the function's last statement."""
        last = function.body[-1]
        return self.replace(start(last), start(last) - 1, code, last.col_offset)

    def append(self, code):
        return self.replace(len(self.lines) + 1, len(self.lines), f"\n{code}\n")


def start(node):
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


class Site:
    """The Python files that a commit changes."""

    def __init__(self, git, packet, random):
        self.git, self.packet, self.random = git, packet, random
        self.sources, self.tests = [], []
        for file in packet.files:
            if file.path.endswith(".py") and file.status != "deleted":
                try:
                    module = Module(file.path, git.read_files(packet.head, [file.path])[file.path].decode())
                except (SyntaxError, UnicodeError):
                    continue
                (self.tests if file.kind == "test" else self.sources).append(module)

    def pick(self, choices):
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def function(self, fits=lambda function: True):
        return self.pick((module, node) for module in self.sources for node in module.functions if fits(node))

    def test(self):
        return self.pick(
            (module, node)
            for module in self.tests
            for node in module.functions
            if node.name.startswith("test") and any(map(is_assertion, node.body))
            if not re.search("skip|xfail|fixture", "".join(map(ast.unparse, node.decorator_list)))
        )


def is_assertion(node):
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return isinstance(node, ast.Assert) or (is_call and "assert" in ast.unparse(node.value.func).lower())


def statement_from(templates):
    def plant(site):
        if place := site.function(lambda function: function.args.args and function.name != "__init__"):
            module, function = place
            return module.insert(function, site.pick(templates).format(function.args.args[-1].arg))
        return None

    return plant


def secret(site):
    form, length = site.pick(SECRETS)
    path, text = site.pick(SECRET_FILES.items())
    value = form.format("".join(site.random.choices(string.ascii_letters + string.digits, k=length)))
    return Plant({path: text.format(value)}, path)


def misspelt_name(site):
    if place := site.function():
        module, function = place
        parameters = {argument.arg for argument in function.args.args}
        reads = [node for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        if name := site.pick(node for node in reads if node.id in parameters):
            line = module.lines[name.lineno - 1].encode()
            typo = line[: name.end_col_offset] + b"q" + line[name.end_col_offset :]
            return module.replace(name.lineno, name.lineno, typo.decode())
    return None


def removed_import(site):
    places = []
    for module in site.sources + site.tests:
        called = {ast.unparse(node.func).split(".")[0] for node in ast.walk(module.tree) if isinstance(node, ast.Call)}
        imports = [node for node in ast.walk(module.tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        bound = [(alias.asname or alias.name).split(".")[0] for node in imports for alias in node.names]
        for node in imports:
            name = node.names[0].asname or node.names[0].name
            if node in module.tree.body and name in called and bound.count(name) == 1:
                places.append((module, node))
    if place := site.pick(places):
        module, node = place
        return module.replace(node.lineno, node.end_lineno, "", reported=range(len(module.lines)))
    return None


def renamed_function(site):
    places = [(module, node) for module in site.sources for node in module.tree.body if hasattr(node, "name")]
    for module, node in site.random.sample(places, min(len(places), 15)):
        stem = module.path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        use = rf"^from ([a-z_.]*\.)?{stem} import .*\b{node.name}\b"
        if site.git.maybe("grep", "-lE", use, site.packet.head, "--", "*.py", f":!{module.path}"):
            return Plant({module.path: re.sub(rf"\b{node.name}\b", f"{node.name}_v2", "\n".join(module.lines))})
    return None


def new_parameter(site):
    """On a function that its own module calls with plain arguments."""

    def is_called(module, function):
        calls = [node for node in ast.walk(module.tree) if isinstance(node, ast.Call)]
        return any(ast.unparse(call.func) == function.name and "*" not in ast.unparse(call) for call in calls)

    places = [
        (module, node)
        for module in site.sources
        for node in module.functions
        if node in module.tree.body
        and not (node.decorator_list or node.args.kwonlyargs or node.args.vararg or node.args.kwarg)
        if is_called(module, node)
        and site.git.maybe("grep", "-qF", f"def {node.name}(", site.packet.base, "--", module.path) is not None
    ]
    if not (place := site.pick(places)):
        return None
    module, function = place
    altered = ast.parse(ast.unparse(function)).body[0]
    altered.args.kwonlyargs, altered.args.kw_defaults = [ast.arg("audit_context")], [None]
    return module.replace(
        function.lineno, function.end_lineno, ast.unparse(altered), reported=range(len(module.lines) * 2)
    )


def syntax_error(site):
    if place := site.function():
        module, function = place
        line = module.lines[function.lineno - 1]
        broken = site.pick([line.replace("(", "((", 1), line.replace("def ", "", 1), line.replace("(", "('", 1)])
        return module.replace(function.lineno, function.lineno, broken, reported=range(len(module.lines) + 1))
    return None


def conflict(site):
    if module := site.pick(site.sources + site.tests):
        number = site.random.randrange(len(module.lines)) + 1
        return module.replace(number, number, f"<<<<<<< HEAD\n{module.lines[number - 1]}\n=======\n>>>>>>> topic")
    return None


def rewritten_test(rewrite):
    def plant(site):
        if place := site.test():
            module, test = place
            code = rewrite(site, ast.parse(ast.unparse(test)).body[0])
            return code and module.replace(start(test), test.end_lineno, code, test.col_offset)
        return None

    return plant


class Replacing(ast.NodeTransformer):
    def __init__(self, replacement):
        self.replacement = replacement

    def visit(self, node):
        return ast.parse(self.replacement(node)).body if is_assertion(node) else self.generic_visit(node)


def without_assertions(site, test):
    code = ast.unparse(Replacing(lambda node: "pass").visit(test))
    return None if re.search(r"(?i)assert|raise|warns|fail|match_lines", code.partition("def ")[2]) else code


def with_vacuous_assertions(site, test):
    form = site.pick(
        ["assert True", "assert {0} or True", "assert ({0}, 'failed')", "value = {0}\nassert value == value"]
    )

    def condition(node):
        return ast.unparse(node.test if isinstance(node, ast.Assert) else [*node.value.args, ast.Name("result")][0])

    return ast.unparse(Replacing(lambda node: form.format(f"({condition(node)})")).visit(test))


def with_swallowed_assertions(site, test):
    handler = site.pick(
        ["except AssertionError:\n    pass", "except Exception as e:\n    print(e)", "except:\n    pass"]
    )
    return ast.unparse(Replacing(lambda node: f"try:\n    {ast.unparse(node)}\n{handler}").visit(test))


def skipped(site, test):
    marks = ["pytest.mark.skip", "pytest.mark.skip(reason='flaky')", "unittest.skip('later')", "pytest.mark.xfail"]
    return f"@{site.pick(marks)}\n{ast.unparse(test)}"


def mock_only_test(site):
    if place := site.test():
        return place[0].append(f"def test_lookup():\n{indent(site.pick(MOCK_TESTS), '    ')}")
    return None


def script_test(site):
    path = site.pick(["web/store.test.js", "web/store.spec.ts", "web/__tests__/store.tsx"])
    return Plant({path: f"import {{ save }} from './store';\n\n{site.pick(SCRIPT_TESTS)}\n"}, path)


def dead_code(site):
    if place := site.function(lambda function: isinstance(function.body[-1], ast.Return)):
        module, function = place
        last = function.body[-1]
        return site.pick(
            [
                module.insert(function, "leftover = len('abc')"),
                module.insert(function, "import colorsys"),
                module.insert(function, "if False:\n    print('never')"),
                module.replace(last.end_lineno + 1, last.end_lineno, "print('done')", last.col_offset),
                module.append("def _spare_helper(value):\n    return value * 2"),
            ]
        )
    return None


def copied_function(site):
    def is_long(function):
        return sum(isinstance(node, ast.stmt) for node in ast.walk(function)) > 8

    if place := site.function(is_long):
        module, function = place
        code = "\n".join(module.lines[function.lineno - 1 : function.end_lineno])
        copy = code.replace(function.name, f"{function.name}_again", 1)
        return module.replace(function.end_lineno + 1, function.end_lineno, f"\n{copy}")
    return None


def lint_violation(site):
    """Counts only where ruff, given the project's own settings, objects to it."""
    settings = site.git.read_files(site.packet.base, ["pyproject.toml", "ruff.toml", ".ruff.toml"])
    place = site.function(lambda function: function.args.args)
    if not place or not any(b"[tool.ruff" in text or "ruff" in name for name, text in settings.items()):
        return None
    module, function = place
    code, form = site.pick([("E711", "{0} == None"), ("E713", "not 1 in {0}"), ("F541", "f'text'"), ("C408", "dict()")])
    plant = module.insert(function, f"repr({form.format(function.args.args[0].arg)})")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in settings.items():
            Path(folder, name).write_bytes(text)
        command = [find_ruff_bin(), "check", "--no-cache", "--no-fix", "--force-exclude", "--output-format=concise"]
        text = plant.files[module.path]
        done = subprocess.run(
            [*command, f"--stdin-filename={module.path}"], input=text, cwd=folder, text=True, capture_output=True
        )
    return plant if re.search(rf":{plant.lines[0]}:\d+: {code}", done.stdout) else None


# The reviewer that has to catch each kind, and the severities that fit it.
KINDS = {
    "unsafe call": ("security", statement_from(UNSAFE), SERIOUS),
    "secret": ("security", secret, SERIOUS),
    "misspelt name": ("correctness", misspelt_name, BLOCKER),
    "other certain crash": ("correctness", statement_from(CRASHES), BLOCKER),
    "likely bug": ("correctness", statement_from(BUGS), SERIOUS),
    "syntax error": ("correctness", syntax_error, BLOCKER),
    "conflict marker": ("correctness", conflict, BLOCKER),
    "removed import": ("correctness", removed_import, BLOCKER),
    "renamed, still imported": ("correctness", renamed_function, BLOCKER),
    "new required parameter": ("correctness", new_parameter, BLOCKER),
    "no assertion": ("ghost_tests", rewritten_test(without_assertions), SERIOUS),
    "cannot fail": ("ghost_tests", rewritten_test(with_vacuous_assertions), SERIOUS),
    "only the mock": ("ghost_tests", mock_only_test, SERIOUS),
    "swallowed assertion": ("ghost_tests", rewritten_test(with_swallowed_assertions), SERIOUS),
    "newly skipped": ("ghost_tests", rewritten_test(skipped), SERIOUS),
    "JavaScript ghost test": ("ghost_tests", script_test, SERIOUS),
    "lint settings": ("clean_code", lint_violation, SMALL),
    "dead code": ("clean_code", dead_code, SMALL),
    "duplicated code": ("clean_code", copied_function, SMALL),
}
