import pytest

from reviews.rules.changes.paths import PathMapper

CHANGED = ["src/net.py", "café menu.py", "gone.py", "one/views.py", "Case.py", "50%20.py"]
OTHERS = ["net.py", "two/views.py", "a/net.py", "case.py", "lib/deep/only.py"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("./src/net.py", "src/net.py"),
        (".\\src\\net.py", "src/net.py"),
        ("b/src/net.py", "src/net.py"),
        ("a/net.py", "a/net.py"),
        ("src//x/../net.py", "src/net.py"),
        ("/home/ci/build/src/net.py", "src/net.py"),
        ("/home/ci/build/net.py", "net.py"),
        ("C:\\Users\\ci\\SRC\\Net.py", "src/net.py"),
        ("\\\\server\\share\\src\\net.py", "src/net.py"),
        ("../../src/net.py", "src/net.py"),
        ("file:///C:/shop/caf%C3%A9%20menu.py", "café menu.py"),
        ("cafe\u0301 menu.py", "café menu.py"),
        ("/build/50%20.py", "50%20.py"),
        ("/build/gone.py", "gone.py"),
        ("/build/case.py", "case.py"),
        ("deep/only.py", "lib/deep/only.py"),
    ],
)
def test_one_file_fits(given, expected):
    assert PathMapper(CHANGED, lambda: OTHERS).normalise(given) == expected


@pytest.mark.parametrize(
    "given",
    ["views.py", "CASE.py", "other/net.py", "/etc/passwd", "../../etc/passwd", "/v/site-packages/net.py", "", "/", "."],
)
def test_otherwise_it_is_kept(given):
    assert PathMapper(CHANGED, lambda: OTHERS).normalise(given) == given


def test_the_repository_is_listed_once_and_only_if_needed():
    calls = []
    mapper = PathMapper(CHANGED, lambda: calls.append(1) or OTHERS)
    assert [mapper.normalise(path) for path in ("src/net.py", ".\\src\\net.py")] == ["src/net.py"] * 2
    assert not calls
    assert [mapper.normalise(path) for path in ("/x/net.py", "nope.py")] == ["net.py", "nope.py"]
    assert calls == [1]
