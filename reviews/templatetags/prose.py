"""What reviewers wrote, made safe to show: no markup of their own, no image, no secret."""

import nh3
from django import template
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from reviews.rules.text import shorten
from reviews.secrets.masking import masked_line
from reviews.templatetags.layout import ticks

register = template.Library()

_LONGEST = 20_000
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")
)
_TAGS = set("a blockquote br code em hr li ol p pre s strong table tbody td th thead tr ul".split())  # noqa: SIM905


@register.filter
def masked(text: object, suspect: bool = False) -> str:
    return "\n".join(masked_line(line, suspect=bool(suspect)) for line in str(text or "").split("\n"))


@register.filter
def said(text: object) -> str:
    """A title or a short note."""
    return ticks(masked(shorten(str(text or ""), 2_000)))


@register.filter
def markdown(text: object) -> str:
    tokens = _MARKDOWN.parse(masked(shorten(str(text or ""), _LONGEST)))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "p"  # the page's own headings keep its outline
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    links = {"url_schemes": {"http", "https", "mailto"}, "link_rel": "nofollow noopener noreferrer"}
    return mark_safe(nh3.clean(html, tags=_TAGS, attributes={"a": {"href"}}, **links))  # type: ignore[arg-type]
