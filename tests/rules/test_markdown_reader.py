import pytest

from reviews.rules.markdown import Fence, Heading, Item, read_markdown


def test_parts_keep_their_line_numbers():
    text = "# Plan\r\n- one\n  more <!-- no -->\n\n> - quoted\n\n|id|done|\n|---|---|\n|F1|yes|\n\n```JSON\n{}\n```"
    document = read_markdown(text)
    assert document.headings == [Heading(0, 1, "Plan")]
    assert document.items == [Item(1, "one more")]
    assert document.tables == [[["id", "done"], ["F1", "yes"]]]
    assert document.fences == [Fence(10, 13, "json", "{}\n", closed=True)]
    assert document.lines[:5] == ["# Plan", "- one", "  more", "", ""]
    assert document.lines[10:] == ["", "", ""]


@pytest.mark.parametrize("text", ["```", "```\n", "```\na", "```\na\n", "````\na\n```\n"])
def test_a_fence_that_is_never_closed(text):
    assert [fence.closed for fence in read_markdown(text).fences] == [False]
