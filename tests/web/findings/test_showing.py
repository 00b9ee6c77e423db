"""What reviewers and changes say is shown as text, and without its secrets."""

import re
from pathlib import Path

import pytest

from reviews.models import Assignment, Finding
from reviews.templatetags.prose import markdown, masked
from tests.desk import report, seen
from tests.web.reading import words

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Bold** `code`", "<p><strong>Bold</strong> <code>code</code></p>"),
        ("# Heading", "<p>Heading</p>"),
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
        ("[a](javascript:alert(1))", "<p>[a](javascript:alert(1))</p>"),
        ("![a](https://a.invalid/a)", '<p>!<a href="https://a.invalid/a" rel="nofollow noopener noreferrer">a</a></p>'),
    ],
)
def test_markdown(text, html):
    assert markdown(text).strip() == html


@pytest.mark.parametrize("line", ["token = read_token(2)", "password = form.password", "sha = '" + "0a1b" * 10 + "'"])
def test_ordinary_code_is_not_masked(line):
    assert masked(line) == line


def test_secrets_and_markup_reach_no_page(desk, browse):
    desk.push(line10='gate = "Zq81xLm0Vv73Kp"', line11=f'client("{TOKEN}")', line12="x = '<img src=x>' # \u202e")
    said = {"category": "security", "detail": f"<img src=x> {TOKEN}", "evidence": 'password = "hunter2hunter2"'}
    desk.say("a", report(seen(f"<img src=x> {TOKEN}", 10, "blocker", **said)))
    base, lead = f"/rounds/{desk.review(accept=False).id}/", browse(desk.lead)
    finding = Finding.objects.get(appearances__sources__assignment__reviewer="a")
    below = ["", "triage/", "changes/file/?path=app.py", f"reports/{Assignment.objects.get(reviewer='a').pk}/"]
    for url in [
        "/",
        "/findings/",
        f"/findings/{finding.pk}/",
        *(base + end for end in below),
    ]:
        html = lead.get(url).text
        assert "&lt;img src=x&gt;" in html, url
        assert not re.search(f"<img src=x|{TOKEN[4:]}|Zq81xLm0Vv73Kp|hunter2|\u202e", html), url
    assert "⟨U+202E⟩" in words(lead.get(f"{base}triage/"))


def test_a_settled_secret_stays_masked_when_its_line_moves(desk, browse):
    desk.push(line10='gate = "Zq81xLm0Vv73Kp"')
    desk.say("a", report(seen("A key is committed", 10, category="security")), report())
    desk.triage(desk.review(accept=False), i1_F1="ticket")
    desk.push(line2="v2 = 2\nextra = 1")
    code = words(browse(desk.viewer).get(f"/rounds/{desk.review().id}/changes/file/?path=app.py"))
    assert '11 + gate = "********"' in code


def test_no_template_has_an_inline_script_style_or_handler():
    templates = list((Path(__file__).parents[3] / "templates").rglob("*.html"))
    inline = re.compile(r"<style|\sstyle=|\son[a-z]+=|hx-on|<script(?![^>]*\ssrc=\"\{% static)")
    # An audit pack's page is a file that is opened with no server.
    assert [path.name for path in templates if inline.search(path.read_text())] == ["report.html"]
