"""One fault on a changed line, and the many ways in which a tool, a clone and a history can disguise it."""

import json
import random
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote

import yaml

from tests.doubt.reports import result, sarif

FAULT, TITLE = "charge(card, amount * 2)", "The card is charged twice"
PRESETS = ["panel", "gate", "unanimous", "tiered", "solo"]
HISTORIES = ["first round", "after an approval", "after a request for changes", "moved", "moved in a rebase"]
_FOLDERS = ["", "web/", "packages/shop front/", "Zürich/"]
_NAMES = ["orders.py", "src/index.ts", "lib/café.go", "a/Pay.java"]
_SEVERE = ["blocker", "BLOCKER", "Blocking", "critical", "P0", "showstopper!", "🔴"]
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@dataclass
class Case:
    """Each revision is a base and a head, as texts by their paths. The last has the fault."""

    preset: str
    history: str
    revisions: list[tuple[dict, dict]]
    renamed: dict
    report: bytes


def disguised(seed):
    pick = random.Random(seed)
    folder, name = pick.choice(_FOLDERS), pick.choice(_NAMES)
    path, preset, history = folder + name, pick.choice(PRESETS), pick.choice(HISTORIES)
    old_path = folder + "old_" + name if pick.random() < 0.25 else path
    lines = [f"step_{n}()" for n in range(40)]
    twins = [twin for twin in (name, f"admin/{name}", "README.md") if twin != path and pick.random() < 0.5]
    others = dict.fromkeys(twins, _text(f"other_{n}()" for n in range(45)))
    upstream = [f"upstream_{n}()" for n in range(pick.randrange(1, 9))] if "rebase" in history else []
    at = pick.randrange(5, 35)

    def revision(above, place, line):
        head = [*above, *lines[:place], line, *lines[place:]]
        return others | {old_path: _text([*above, *lines])}, others | {path: _text(head)}

    before = (at + pick.choice([-4, -1, 1, 3]), FAULT) if "moved" in history else (at, "charge(card, amount)")
    earlier = [] if history == "first round" else [revision([], *before)]
    spelt = _spelling(pick, path, old_path, name)
    text = _report(pick, spelt, len(upstream) + at + 1, preset)
    data = text.replace("\n", pick.choice(["\n", "\r\n"])).encode(pick.choice(_ENCODINGS))
    return Case(preset, history, [*earlier, revision(upstream, at, FAULT)], {path: old_path}, data)


def _text(lines):
    return "".join(f"{line}\n" for line in lines)


def _spelling(pick, path, old_path, name):
    return pick.choice(
        [
            *(path, old_path, name, name.rpartition("/")[2], path.upper(), unicodedata.normalize("NFD", path)),
            *(f"./{path}", f"b/{path}", f"`{path}`", f"../shop/{path}", f"/home/runner/work/shop/{path}"),
            *(path.replace("/", "\\"), "D:\\a\\shop\\" + path.replace("/", "\\"), f"file:///src/{quote(path)}"),
            *(path.replace("s.", "."), path.replace(".", "s."), path.rpartition(".")[0], f"app/{path}", None),
        ]
    )


def _report(pick, path, line, preset):
    first, last = pick.choice([(line, None), (line, line), (line - 2, line + 2), (line + 300, None), (None, None)])
    severity = pick.choice(_SEVERE)
    # A merge vote beside a blocker, and a missing vote, would each be refused for reasons of their own.
    vote = {"vote": "revise"} if preset == "unanimous" else {}
    native = {"title": TITLE, "path": path, "line": first, "end_line": last, "severity": severity, "class": "tech"}
    foreign = {"message": TITLE, "file": path, "startLine": first, "endLine": last, "class": "tech"}
    foreign[pick.choice(["severity", "Severity", "level", "priority"])] = severity
    own, other = json.dumps({"findings": [native]} | vote, indent=1), {"issues": [foreign]} | vote
    diagnostic = {
        "message": TITLE,
        "location": {"path": path, "range": {"start": {"line": first}, "end": {"line": last}}},
    }
    diagnostic |= pick.choice([{"severity": "ERROR"}, {"severity": "UNKNOWN_SEVERITY"}, {}])
    place = f"{path}:{first}" if path and first else path or ""
    return pick.choice(
        [
            own,
            f"Here is my review.\n```json\n{own}\n```\nThanks!",
            f'<think>So far {{"findings": []}}, but wait.</think>\n{own}',
            json.dumps(other, ensure_ascii=False),
            yaml.safe_dump(other, allow_unicode=True),
            json.dumps({"source": {"name": "lint"}, "diagnostics": [diagnostic]}),
            json.dumps(diagnostic) + "\n",
            f"VERDICT: {'REVISE' if vote else 'REJECT'}\nCONCERNS:\n- [blocker] {place} {TITLE}\n",
            *(json.dumps(_as_sarif(pick, path, first, last)) for _ in range(3)),
        ]
    )


def _as_sarif(pick, path, first, last):
    level, score = pick.choice([("error", None), ("warning", "8.8"), ("note", "9.8"), ("warning", 9)])
    found = result(path, first, TITLE, level)
    place = found["locations"][0]["physicalLocation"]
    place["region"] = {key: value for key, value in (("startLine", first), ("endLine", last)) if value}
    if path is None:
        found["locations"] = []
    elif first and pick.random() < 0.2:
        found["codeFlows"] = [{"threadFlows": [{"locations": [{"location": found["locations"][0]}]}]}]
        found["locations"] = result(path, 1)["locations"]
    if pick.random() < 0.2:
        found["suppressions"] = [{"kind": "inSource"}]
    rules = [{"id": "R1", "properties": {"security-severity": score} if score else {}}]
    return sarif(found, tool=pick.choice(["lint", "CodeQL", "ESLint"]), rules=rules)
