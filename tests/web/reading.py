"""Reading a page as a person and a browser would."""

import re
from html import unescape
from html.parser import HTMLParser


def words(response):
    """The text of a page's main part, or of a fragment."""
    html = response.text.partition("<main")[2].partition(">")[2] or response.text
    inline = re.sub(r"</?(code|strong|em|time)\b[^>]*>|<span class=\"[cfkns]\">([^<]*)</span>", r"\2", html)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", inline)).split())


def is_green(response):
    return bool(re.search(r'class="(badge|card verdict) success">\s*(<div[^>]*>\s*<h2>)?Approved', response.text))


def fields(response):
    """What a browser would send of the page's inputs, untouched."""
    found = {}

    class Inputs(HTMLParser):
        def handle_starttag(self, tag, attributes):
            given = dict(attributes)
            if tag == "input" and (given.get("type") not in ("radio", "checkbox") or "checked" in given):
                found[given["name"]] = given.get("value") or ""

    Inputs().feed(response.text)
    return found
