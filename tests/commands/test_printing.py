"""Nothing that a command prints gives a secret away."""

import json

import pytest

from ledger.cli.terminal.screen import Screen, note, print_json, print_table, say
from tests.desk import report, seen

TOKEN = "ghp_" + "x7Kq2Lm9Zr4Tn8Vb1Yc6Wd3Fs5Gh0Jp2Ae9U"
OWN_KEY = "plain words that open the ledger"


def paragraph(text):
    with Screen() as screen:
        screen.paragraph("word " * 20 + text)


@pytest.mark.parametrize("write", [say, note, print_json, paragraph, lambda text: print_table([[text, "next"]])])
def test_every_way_of_printing_masks(write, capsys, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_SECRET_KEY", OWN_KEY)
    write(f"{OWN_KEY} and {TOKEN} are in the diff")
    printed = "".join(capsys.readouterr())
    assert "diff" in printed and TOKEN[4:12] not in printed and "plain words" not in printed


def test_a_quoted_token_is_in_no_view_of_its_round(cli, shop):
    quoted = cli.home / "quoted.json"
    quoted.write_text(json.dumps(report(seen(f"{'Long ' * 15}{TOKEN}", 2, evidence=TOKEN))))
    printed = cli("review", "--ticket", 5, "--report", quoted, "--accept", status=1).stdout
    for words in (
        "show 1 --json",
        "show 1 --raw quoted",
        "seat show review/5",
        "export 1 --format csv",
        "ticket show 5",
    ):
        printed += cli(*words.split()).stdout
    printed += cli("join", quoted).stdout
    assert "ghp_****" in printed and TOKEN[4:10] not in printed
