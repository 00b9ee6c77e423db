"""Changes to the shop under `gate`, `unanimous` and `tiered`, each through two rounds with scripted reviewers."""

from collections.abc import Iterator

from reviews.models import Round
from reviews.sample.scripted import Reply, ScriptedPanel
from reviews.sample.workshop import Workshop

_SHIPPING = """FREE_FROM = 5000
FEE = 490


def shipping_fee(total):
    if total > FREE_FROM:
        return 0
    return FEE / 100
"""
_STOCK = """def reserve(database, item, count):
    left = database.execute("SELECT count FROM stock WHERE item = ?", (item,)).fetchone()[0]
    if count <= 0 or count > left:
        raise ValueError(item)
    database.execute("UPDATE stock SET count = ? WHERE item = ?", (left - count, item))
"""
_STOCK_AT_ONCE = """def reserve(database, item, count):
    take = "UPDATE stock SET count = count - ? WHERE item = ? AND count >= ?"
    if count <= 0 or not database.execute(take, (count, item, count)).rowcount:
        raise ValueError(item)
"""
_POINTS = "def points_for(cents):\n    return cents // 100\n"
_POINTS_TEST = """from shop.points import points_for


def test_a_point_for_each_whole_unit():
    assert points_for(1299) == 12
"""


def _finding(path: str, line: int, severity: str, title: str, detail: str, **more: object) -> Reply:
    return {"path": path, "line": line, "severity": severity, "title": title, "detail": detail, **more}


def under_gate(workshop: Workshop) -> Iterator[Round]:
    """One finding is scored under the threshold, and one blocks."""
    lenses = {lens.replace("_", "-"): lens for lens in ("written_rules", "bugs", "history", "security", "comments")}
    panel, path = ScriptedPanel(workshop, "gate", lenses), "shop/shipping.py"
    workshop.start(104, "shipping", "Charge for shipping", ["Shipping costs 4.90 up to 50.00"], {path: _SHIPPING})
    in_cents = "CONTRIBUTING.md says that money is a whole number of cents, and this returns 4.9."
    units = _finding(path, 8, "blocker", "The fee is returned in units, not in cents", in_cents, category="correctness")
    added = "Added to a total in cents, it charges five cents."
    again = units | {"title": "The fee is returned in units and added to cents", "detail": added}
    bare = _finding(path, 1, "minor", "FREE_FROM has no comment", "A reader may not know its unit.", confidence=6)
    scores = [
        {"finding": "i1-F1", "confidence": 10, "reason": "The line shows it, and a written rule forbids it."},
        {"finding": "i1-F2", "confidence": 3, "reason": "Style that no written rule backs."},
    ]
    replies: dict[str, Reply] = {
        "written-rules": {
            "findings": [units | {"confidence": 9, "fix": "Return FEE."}],
            "summary": "A rule is broken.",
        },
        "bugs": {"findings": [again | {"confidence": 8}], "summary": "The fee is a hundred times too small."},
        "comments": {"findings": [bare]},
        "scorer": {"scores": scores},
    }
    yield panel.review(104, replies)
    workshop.commit("Return the fee in cents", {path: _SHIPPING.replace("FEE / 100", "FEE")})
    yield panel.review(104, {})


def under_unanimous(workshop: Workshop) -> Iterator[Round]:
    """Two reviewers dissent. The adjudicator finds one concern valid, and the other unfounded."""
    panel, path = ScriptedPanel(workshop, "unanimous", {f"grader-{n}": "grader" for n in "123"}), "shop/stock.py"
    workshop.start(105, "stock", "Reserve stock", ["An order for more than is left is refused"], {path: _STOCK})
    met = [{"number": 1, "status": "met", "evidence": {"path": path, "line": 3}}]
    graded = {"criteria": met, "test_quality": {"unit": "absent", "integration": "absent", "end_to_end": "not_needed"}}
    race = _finding(path, 5, "major", "Two buyers can take the last item", "Both read the count before either writes.")
    negative = _finding(path, 1, "major", "A negative count adds stock", "Nothing seems to check the sign of count.")
    rulings = [
        {"finding": "i1-F1", "ruling": "unfounded", "evidence": f"{path}:3 refuses a count of 0 or less."},
        {"finding": "i1-F2", "ruling": "valid", "evidence": f"{path}:2 reads and line 5 writes. Use one UPDATE."},
    ]
    replies: dict[str, Reply] = {
        "grader-1": graded | {"summary": "It does what the ticket asks."},
        "grader-2": graded | {"vote": "revise", "findings": [race], "summary": "Sound, but for a race."},
        "grader-3": graded | {"vote": "revise", "findings": [negative], "summary": "The input needs a check."},
        "adjudicator": {"rulings": rulings},
    }
    yield panel.review(105, replies)
    workshop.commit("Take stock in one statement", {path: _STOCK_AT_ONCE})
    yield panel.review(105, {f"grader-{n}": graded for n in "123"})


def under_tiered(workshop: Workshop) -> Iterator[Round]:
    """The gate finds evidence for one criterion, and after the next push for both."""
    lenses = {lens: lens for lens in ("adherence", "correctness", "consistency", "regression")}
    panel, path = ScriptedPanel(workshop, "tiered", lenses), "shop/points.py"
    criteria = ["A customer earns a point for each whole unit spent", "A refund earns no points"]
    workshop.start(
        106, "points", "Award loyalty points", criteria, {path: _POINTS, "tests/test_points.py": _POINTS_TEST}
    )
    test = "tests/test_points.py::test_a_point_for_each_whole_unit"
    earns = {"number": 1, "status": "met", "evidence": {"test": test}}
    refund = {"number": 2, "status": "missing", "note": "points_for(-500) gives -5."}
    rationale = "Earning is done and tested. Nothing in the change deals with refunds."
    yield panel.review(106, {"gate": {"criteria": [earns, refund], "summary": rationale}})
    head = workshop.commit("Give a refund no points", {path: _POINTS.replace("cents // 100", "max(cents, 0) // 100")})
    refund = {"number": 2, "status": "met", "evidence": {"commit": head, "path": path, "line": 2}}
    yield panel.review(106, {"gate": {"criteria": [earns, refund], "summary": "Both criteria have their evidence."}})
