"""Faults to plant in source code. Each function gives None where the commit has no place for it."""

import ast
import re
import string
import subprocess
import tempfile
from pathlib import Path

from ruff import find_ruff_bin

from tests.benchmarks.builtin.planted_faults.sites import Plant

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
