"""Ghost tests to plant. Each function gives None where the commit has no place for it."""

import ast
import re
from textwrap import indent

from tests.benchmarks.builtin.planted_faults.sites import Plant, is_assertion, start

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
