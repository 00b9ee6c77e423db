import pytest

PRICES = "def total(items):\n    return sum(items)\n"
RENAMED = PRICES.replace("total", "amount")
NEW_SYNTAX = 'type Pair[T] = tuple[T, T]\ndef first[T](pair: Pair[T]) -> str:\n    return f"{pair["a"]}"\n'


FAULTS = [
    ("print(missing)\nprint(missing)", ["F821 blocker"]),
    ("print(missing)  # noqa: F821", ["F821 blocker"]),
    ("def f(items):\n    print(amount)\n    amount = sum(items)", ["F821 blocker"]),
    ("print(tags)", ["F821 blocker"]),
    ("def f(x: Optional[int]): ...", ["F821 blocker"]),
    ("def f(x: Later): ...\nclass Later: ...", []),
    ("from __future__ import annotations\ndef f(x: Missing): ...", ["F821 minor"]),
    ("from contextlib import suppress\nwith suppress(OSError):\n    print('%s %s' % (1,))", ["F507 blocker"]),
    ("def f(x: 'Missing'): ...", ["F821 minor"]),
    ("get_ipython()", ["F821 minor"]),
    ("def f(:\n  ]]", ["invalid-syntax blocker"]),
    ("print('%s %s' % (1,))", ["F507 blocker"]),
    ("def f(x):\n    return x is 'a'", ["F632 major"]),
    ("def f(x):\n    ValueError(x)", ["PLW0133 major"]),
    ("def f(x=[]):\n    return x", ["B006 minor"]),
    ("def f(x=[]):\n    x.append(1)", ["B006 major"]),
    ("import pdb", []),
    ("breakpoint()", ["T100 major"]),
    ("import pytest\nwith pytest.raises(TypeError):\n    1 < 'a'", []),
    ("<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> topic", []),  # the scan reports the markers
    (NEW_SYNTAX, []),
]


def test_faults_get_a_fitting_severity(check_each):
    unread = check_each("correctness", (({"app.py": code + "\n"}, {}, expected) for code, expected in FAULTS))
    assert not unread


def test_a_file_may_be_broken_on_purpose(found):
    assert found("correctness", {"tests/data/broken.py": "def f(:\n"}) == ["invalid-syntax minor"]


def test_a_removed_import_breaks_an_untouched_line(review):
    rest = "\n\n\ndef here():\n    return os.getcwd()\n"
    [seen] = review("correctness", {"a.py": "import sys" + rest}, {"a.py": "import os" + rest}).report.findings
    assert (seen.line, seen.severity, seen.absent_on_base) == (5, "blocker", True)


def test_an_old_crash_is_reported_but_is_no_blocker_even_after_a_rename(review):
    old = "def f():\n    return missing\n\n\ndef g():\n    return 1\n"
    [seen] = review("correctness", {"a.py": None, "b.py": "x = 1\n" + old}, {"a.py": old}).report.findings
    assert (seen.path, seen.line, seen.severity, seen.absent_on_base) == ("b.py", 3, "major", False)


def test_a_file_that_never_parsed_is_not_read(review):
    assert review("correctness", {"a.py": "print 'a'\nx = 1\n"}, {"a.py": "print 'a'\n"}).read == []


USES = [
    ("from shop.prices import total", 1),
    ("from .prices import (\n    total as sum_up,\n)", 2),
    ("from shop import prices\nprices.total([])", 2),
    ("import shop.prices\nshop.prices.total([])", 2),
]


@pytest.mark.parametrize("root", ["", "src/", "services/api/"])
def test_a_renamed_function_breaks_an_unchanged_module(review, root):
    users = {f"{root}shop/cart{number}.py": use + "\n" for number, (use, _) in enumerate(USES)}
    base = {f"{root}shop/__init__.py": "", f"{root}shop/prices.py": PRICES} | users
    findings = review("correctness", {f"{root}shop/prices.py": RENAMED}, base).report.findings
    expected = [(path, line, "blocker", True) for path, (_, line) in zip(users, USES, strict=True)]
    assert [(seen.path, seen.line, seen.severity, seen.absent_on_base) for seen in findings] == expected


IMPORTS = [
    (None, "from shop.prices import total", ["broken-import blocker"]),
    (None, "from shop import prices", ["broken-import blocker"]),
    (None, "import shop.prices", ["broken-import blocker"]),
    (RENAMED + "total = amount\n", "from shop.prices import total", []),
    ("from sums import *\n", "from shop.prices import total", []),
    ("def __getattr__(name): ...\n", "from shop.prices import total", []),
    (RENAMED + "import sys\nsys.modules.get('a')\n", "from shop.prices import total", ["broken-import blocker"]),
    ("import lazy\nlazy.alias({'total': 'sums.total'})\n", "from shop.prices import total", []),
    (RENAMED, "try:\n    from shop.prices import total\nexcept Exception:\n    pass", ["broken-import major"]),
    (RENAMED, "if not TYPE_CHECKING:\n    from shop.prices import total", ["broken-import blocker"]),
    (RENAMED, "from other.prices import total", []),
    (RENAMED, "try:\n    from shop.prices import total\nexcept ImportError:\n    total = sum", []),
    (RENAMED, "from shop import prices\ndef f(prices):\n    return prices.total", []),
]


def test_only_imports_that_really_break_are_reported(check_each):
    base = {"shop/__init__.py": "", "shop/prices.py": PRICES}
    rows = (({"shop/prices.py": new}, base | {"main.py": use + "\n"}, expected) for new, use, expected in IMPORTS)
    check_each("correctness", rows)


def test_a_module_may_become_a_package(found):
    base = {"prices.py": PRICES, "main.py": "from prices import total\n"}
    assert found("correctness", {"prices.py": None, "prices/__init__.py": PRICES}, base) == []


def test_a_new_import_of_a_name_that_does_not_exist(found):
    head = {"main.py": "from prices import first, totl\n"}
    assert found("correctness", head, {"prices.py": PRICES + NEW_SYNTAX}) == ["broken-import blocker"]


CALLS = [
    ("items, tax", "total([])", "it does not pass `tax`"),
    ("items, *, tax: int", "prices.total([])", "it does not pass `tax`"),
    ("rows", "total(items=[])", "there is no parameter `items`"),
    ("items, /", "total(items=[])", "there is no parameter `items`"),
    ("*, items", "total([])", "it passes too many arguments"),
    ("items, tax=0", "total([])", None),
    ("*items, **options", "total([])", None),
    ("items, tax", "total(*given)", None),
    ("items, tax", "def f(total):\n    total([])", None),
    ("items, tax", "with raises(TypeError):\n    total([])", None),
]


def test_new_parameters_break_an_unchanged_call(check_each):
    rows = (
        (
            {"prices.py": f"def total({parameters}): ...\n"},
            {"prices.py": "def total(items): ...\n", "main.py": f"import prices\nfrom prices import total\n{use}\n"},
            [("main.py", "blocker", why)] if why else [],
        )
        for parameters, use, why in CALLS
    )
    check_each(
        "correctness", rows, lambda seen: (seen.path.partition("/")[2], seen.severity, seen.title.rpartition(": ")[2])
    )


@pytest.mark.parametrize(("decorator", "expected"), [("", ["broken-call blocker"]), ("@staticmethod\n", [])])
def test_a_call_in_the_same_file_breaks_unless_a_decorator_may_mend_it(found, decorator, expected):
    old = f"{decorator}def total(items): ...\ntotal([])\n"
    assert found("correctness", {"a.py": old.replace("items", "items, tax")}, {"a.py": old}) == expected


def test_broken_calls_are_one_fault_in_a_file_even_where_a_handler_hides_them(found):
    old = "def total(items): ...\ntry:\n    total([])\n    total([1])\nexcept Exception:\n    pass\n"
    assert found("correctness", {"a.py": old.replace("items", "items, tax")}, {"a.py": old}) == ["broken-call major"]
