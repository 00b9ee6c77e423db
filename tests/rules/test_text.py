import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.text import canonical, counted, decode, listed, shorten, split_lines, without_colour


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_files_as_people_save_them(encoding):
    assert decode("The café’s menu\r\n".encode(encoding)) == "The café’s menu\r\n"


def test_a_stray_byte_costs_no_other_character_of_the_code():
    assert decode(b"key = 'abc' \x81").startswith("key = 'abc' ")
    assert decode(b"key = 'abc'\0\n\n\n") == "key = 'abc'\ufffd\n\n\n"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"a\0b\0"]), st.binary())
def test_any_bytes_become_text_that_can_be_stored(start, data):
    assert b"\0" not in decode(start + data).encode()


@pytest.mark.parametrize(
    ("text", "lines"), [("", []), ("\n", [""]), ("a\r\nb", ["a", "b"]), ("a\x0cb\rc\u2028\n", ["a\x0cb\rc\u2028"])]
)
def test_lines_are_gits(text, lines):
    assert split_lines(text) == lines


def test_wording():
    assert [shorten(text, 5) for text in ("abcde", "abcdef")] == ["abcde", "abcd…"]
    assert [counted(1, "file"), counted(1200, "file"), counted(0, "entry", "entries")] == [
        "1 file",
        "1,200 files",
        "0 entries",
    ]
    assert listed(list("abc"), 2) == "a, b and 1 more"
    assert without_colour("\x1b[1;32mok\x1b[0m") == "ok"


def test_canonical_json_ignores_the_order_of_keys():
    assert canonical({"b": 1, "a": "é"}) == '{"a":"é","b":1}'
