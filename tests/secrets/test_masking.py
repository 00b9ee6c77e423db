import base64
import json
import string

import pytest

from reviews.secrets.masking import mask, masked_line, secrets_in
from tests.secrets.samples import KEY, KEY_LINES, TOKEN, noise

HEX = "0123456789abcdef"
WRAPPINGS = {
    "plain": lambda text: text,
    "diff": lambda text: "".join(f"+{line}\n" for line in text.split("\n")),
    "numbered": lambda text: "".join(f"{n:4} + {line}\r\n" for n, line in enumerate(text.split("\n"), 98)),
    "json": lambda text: json.dumps({"quote": f"see\n{text}\nthere", "next": 1}),
    "json twice": lambda text: json.dumps([json.dumps({"quote": text})]),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(
    ("text", "values"),
    [
        (KEY, KEY_LINES),
        (KEY.replace("-----\n", "-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n", 1), KEY_LINES),
        ("\n".join(f'    "{line}\\n" +' for line in KEY.split("\n")), KEY_LINES),
        ("tls.key: {}", [base64.b64encode(KEY.encode()).decode()]),
        ("{}", [TOKEN]),
        ("{}", ["AKIA" + noise(16, string.ascii_uppercase)]),
        ("{}-us12", [noise(32, HEX)]),
        ("https://hooks.slack.com/services/T01/B02/{}", [noise(24)]),
        ('password = "{0}"; log({0})', ["hunter2!x"]),
        ("API_TOKEN={}", [noise(40, HEX)]),
        ("postgres://app:{}@db/app", ["s3cr3tpw9"]),
        ("Authorization: Bearer {}", [noise(30)]),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_secret_is_masked_and_the_text_keeps_its_shape(text, values, wrapping):
    text = WRAPPINGS[wrapping](text.format(*values))
    masked = mask(text)
    assert [value for value in values if value[4:12] in masked] == []
    assert (masked.count("\n"), mask(masked)) == (text.count("\n"), masked)
    if "json" in wrapping:
        assert len(json.loads(masked)) == len(json.loads(text))
    if wrapping == "diff":
        assert all(line.startswith("+") for line in masked.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        f"https://github.com/acme/shop/commit/{noise(40, HEX)}",
        f"https://docs.google.com/document/d/{noise(44)}/edit",
        f"https://chat.test/share/{noise(48)}?token={noise(32)}",
        json.dumps({"digest": noise(64, HEX), "token": "rl_" + noise(64, HEX), "secret": f"whsec_{noise(43)}="}),
        f"export REVIEW_LEDGER_TOKEN=rl_{noise(64, HEX)}",
        f'"integrity": "sha512-{noise(86)}=="',
        f'if text.startswith("-----BEGIN PRIVATE KEY-----"):  # since {noise(40, HEX)}',
        "token = base64_token_v2",
        "password = form.get(password1)",
        "existingSecret: postgres-auth-v2",
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert mask(text) == masked_line(text) == text


def test_a_bare_quote_of_a_known_value_is_masked():
    known = secrets_in(f'+password = "abc123"\n{KEY}') | {'né"w\\line', "nothing1"}
    text = json.dumps(["It is abc123.", KEY_LINES[1], 'né"w\\line', "ffabc123ff", "\nothing1"])
    assert json.loads(mask(text, known)) == ["It is ********.", "********", "********", "ffabc123ff", "\nothing1"]


def test_a_line_of_a_key_is_masked_without_its_header():
    assert masked_line(f"  {KEY_LINES[1]}") == "  ********"
