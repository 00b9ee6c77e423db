from textwrap import indent

import pytest

ONLY_RUNS = ["no-assertion minor"]
NO_ASSERTION, CANNOT_FAIL = ["no-assertion major"], ["cannot-fail major"]
ONLY_MOCK, SWALLOWED, SKIPPED = ["only-mock-checked major"], ["swallowed-assertion major"], ["newly-skipped major"]


PYTHON_BODIES = [
    ("assert total([1]) == 1", []),
    ("total([1])", ONLY_RUNS),
    ("client.get(url).raise_for_status()", []),
    ("pass", NO_ASSERTION),
    ("total([])  # must not raise", ["no-assertion minor"]),
    ("with pytest.raises(ValueError):\n    total(None)", []),
    ("same(total([1]), 1)", []),
    ("check_total([1])", []),
    ("total([1])\nassert True", CANNOT_FAIL),
    ("x = total([1])\nassert x == x", CANNOT_FAIL),
    ("x = total([1])\nassert x == x\nassert x != 2", ["cannot-fail minor"]),
    ("assert total([1]) == total([1])", []),
    ("assert (total([1]) == 2, 'wrong')", CANNOT_FAIL),
    ("assert total([1]) == 2 or True", CANNOT_FAIL),
    ("assert len(total([1])) >= 0", CANNOT_FAIL),
    ("self.assertEqual(1, 1)", CANNOT_FAIL),
    ("return\nassert total([1])", CANNOT_FAIL),
    ("if total([1]):\n    assert False", []),
    ("m = Mock()\ntotal(m)\nm.assert_called_once", CANNOT_FAIL),
    ("m = Mock()\ntotal(m)\nassert m.called_once_with(1)", CANNOT_FAIL),
    ("m = Mock(return_value=3)\nassert m() == 3", ONLY_MOCK),
    ("m = MagicMock()\nm.send(1)\nm.send.assert_called_once_with(1)", ONLY_MOCK),
    ("with patch('shop.total', return_value=3):\n    assert shop.total([]) == 3", ONLY_MOCK),
    ("m = Mock()\ntotal(m)\nm.assert_called_once()", []),
    ("with patch('other.total'):\n    assert total([]) == 0", []),
    ("with patch('shop.tax', return_value=3):\n    assert shop.total([]) == 3", []),
    ("try:\n    assert total([1]) == 2\nexcept AssertionError:\n    pass", SWALLOWED),
    ("try:\n    assert total([1]) == 2\nexcept Exception as error:\n    print(error)", SWALLOWED),
    ("with suppress(AssertionError):\n    assert total([1]) == 2", SWALLOWED),
    ("try:\n    assert total([1]) == 2\nexcept Exception:\n    raise", []),
    ("try:\n    assert total([1]) == 2\nexcept KeyError:\n    pass", []),
    ("type X[T] = list[T]\nf'{X['a']}'.strip()", ONLY_RUNS),
]


def test_python(check_each):
    start = "def same(a, b):\n    assert a == b\n\n\ndef test_total():\n"
    rows = (
        ({"tests/test_shop.py": f"{start}{indent(body, '    ')}\n"}, {}, expected) for body, expected in PYTHON_BODIES
    )
    assert not check_each("ghost_tests", rows)


SCRIPT_BODIES = [
    ("expect(total([1])).toBe(1);", []),
    ("assert.equal(total([1]), 1);", []),
    ("total([1]).should.equal(1);", []),
    ("same(total([1]), 1);", []),
    ("total([1]); // expect(x).toBe(1)", ONLY_RUNS),
    ("expect(true).toBe(true);", CANNOT_FAIL),
    ("const x = total([1]); expect(x).toEqual(x);", CANNOT_FAIL),
    ("expect(total([1]));", CANNOT_FAIL),
    ("expect(total([1])).toBeTruthy;", CANNOT_FAIL),
    ("assert.ok(true);", CANNOT_FAIL),
    ("const m = jest.fn().mockReturnValue(3); expect(m()).toBe(3);", ONLY_MOCK),
    ("const api = {get: vi.fn()}; api.get(1); expect(api.get).toHaveBeenCalledWith(1);", ONLY_MOCK),
    ("const m = jest.fn(); total(m); expect(m).toHaveBeenCalled();", []),
    ("try { expect(total([1])).toBe(2); } catch (error) {}", SWALLOWED),
    ("await load().then(x => expect(x).toBe(2)).catch(() => {});", SWALLOWED),
    ("try { expect(total([1])).toBe(2); } catch (error) { throw error; }", []),
]


@pytest.mark.parametrize("path", ["shop.test.js", "shop.spec.ts", "__tests__/shop.tsx", "shop.test.mts"])
def test_javascript_and_typescript(check_each, path):
    start = "const same = (a, b) => expect(a).toBe(b);\nit('adds up', async () => {\n"
    check_each("ghost_tests", (({path: f"{start}  {body}\n}});\n"}, {}, expected) for body, expected in SCRIPT_BODIES))


PYTHON = "class TestShop:\n    def test_total(self):\n        assert total([1]) == 1\n"
SCRIPT = "describe('shop', () => {\n  it('adds up', () => { expect(total([1])).toBe(1); });\n});\n"


EDITS = [
    ("    def", "    @pytest.mark.skip(reason='flaky')\n    def", SKIPPED),
    ("    def", "    @pytest.mark.xfail\n    def", SKIPPED),
    ("    def", "    @unittest.skipIf(True, 'later')\n    def", SKIPPED),
    ("    def", "    @pytest.mark.skipif(WINDOWS, reason='paths')\n    def", ["conditionally-skipped nit"]),
    ("class", "@unittest.skip('later')\nclass", SKIPPED),
    ("class", "pytestmark = pytest.mark.skip\nclass", SKIPPED),
    ("        assert", "        self.skipTest('later')\n        assert", SKIPPED),
    ("assert total([1]) == 1", "total([1])  # works", NO_ASSERTION),
    ("it(", "it.skip(", SKIPPED),
    ("it(", "xit(", SKIPPED),
    ("describe(", "describe.skip(", SKIPPED),
    ("it(", "it.only(", ["focused-test major"]),
]


def test_an_existing_test_is_switched_off(check_each):
    rows = []
    for old, new, expected in EDITS:
        path, code = ("test_shop.py", PYTHON) if old in PYTHON else ("shop.test.ts", SCRIPT)
        rows.append(({path: code.replace(old, new)}, {path: code}, expected))
    check_each("ghost_tests", rows, lambda seen: seen.absent_on_base and f"{seen.rule} {seen.severity}")


def test_an_old_skip_is_not_reported(found):
    code = "@pytest.mark.skip\n" + PYTHON
    assert found("ghost_tests", {"test_shop.py": code + "x = 1\n"}, {"test_shop.py": code}) == []


UNCHECKED = "class TestShop:\n    def test_1(self):\n        total = []\n"
OLD, UNTOUCHED, NEW = ("minor", False), ("major", False), ("major", True)


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        (UNCHECKED, UNCHECKED.replace("(self):", "(self, db: Db) -> None:"), [OLD]),
        (UNCHECKED, UNCHECKED.replace("test_1", "test_empty"), [OLD]),
        (UNCHECKED, UNCHECKED.replace("TestShop", "TestTill").replace("[]", "[1]"), [UNTOUCHED]),
        (UNCHECKED, UNCHECKED + "\n" * 5 + UNCHECKED.replace("TestShop", "TestTill"), [UNTOUCHED, NEW]),
        (UNCHECKED, UNCHECKED.replace("test_1", "test_2").replace("total", "refund"), [NEW]),
        (UNCHECKED.replace("total =", "assert total =="), UNCHECKED, [NEW]),
    ],
    ids=["annotated", "renamed", "moved and edited", "copied", "replaced", "gutted"],
)
def test_an_old_test_without_an_assertion_does_not_become_new_by_an_edit(review, before, now, expected):
    findings = review("ghost_tests", {"test_shop.py": now}, {"test_shop.py": before}).report.findings
    assert [(seen.severity, seen.absent_on_base) for seen in findings] == expected


def test_renaming_a_skipped_test_skips_nothing_new(found):
    code = "it.skip('saves', () => { expect(save(1)).toBe(2) })\n"
    assert found("ghost_tests", {"a.test.js": code.replace("saves", "stores")}, {"a.test.js": code}) == []


def test_only_tests_that_parse_are_read(review):
    head = {"shop.js": "x = 1\n", "shop.py": "x = 1\n", "a.test.js": SCRIPT, "b.test.js": "it('a', ( => {\n"}
    reply = review("ghost_tests", head | {"tests/server.js": "listen(8080)\n"})
    assert reply.read == ["a.test.js"]
    assert "Could not be parsed: b.test.js" in reply.report.summary


SUPPORT = {
    "tests/__init__.py": "",
    "tests/base.py": "def same(a, b):\n    assert a == b\ndef make():\n    return 1\n",
    "tests/conftest.py": "@fixture\ndef quiet():\n    yield\n    assert not errors\n"
    "@fixture\ndef db():\n    assert up\n",
}


WITH_HELPERS = [
    ("def test_a():\n    same(total([]), 0)", []),
    ("def test_a():\n    total(make())", ONLY_RUNS),
    ("def test_a(quiet):\n    total([])", []),
    ("def test_a(db):\n    total(db)", ONLY_RUNS),
    ("from library.testing import alike\ndef test_a():\n    alike(total([]), 0)", []),
    ("def test_a(benchmark):\n    total([])", []),
    ("class test_shop:\n    def test_a(self):\n        total([])", ONLY_RUNS),
    ("class Shop(LibraryTestCase):\n    def test_a(self):\n        self.render()", []),
]


def test_helpers_and_fixtures_in_other_files_are_followed(check_each):
    start = "from .base import make, same\n"
    check_each(
        "ghost_tests", (({"tests/test_a.py": f"{start}{test}\n"}, SUPPORT, expected) for test, expected in WITH_HELPERS)
    )


def test_a_test_of_types_needs_no_assertion(found):
    code = "it('infers', () => { const x = load(); type Same = Expect<Equal<typeof x, string>> })\n"
    assert found("ghost_tests", {"a.test.ts": code}) == []
