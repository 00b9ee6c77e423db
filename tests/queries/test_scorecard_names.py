"""Apart from tests/analytics, whose tests share one history."""

from reviews.analytics.catalogue import TOPICS
from reviews.analytics.figures import in_words
from reviews.analytics.selection import select
from tests.desk import report, seen
from tests.model_servers import Error, ModelServer, Says


def test_the_builtin_and_the_models_of_one_lens_are_scored_apart(desk, monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        for reviewer, reply in (
            ({"builtin": "security"}, None),
            ({"model": "openai:small"}, Error(401, "No such key")),
            ({"model": "openai:large"}, Says(report(seen()))),
        ):
            server.script(lambda request, reply=reply: reply)
            desk.ticket += 1
            desk.use("panel", {"name": "security", **reviewer}, {"name": "style", "builtin": "clean_code"})
            desk.review()

    summary = TOPICS["reviewers"].summary(select(desk.viewer, {}))
    worth, runs, _ = summary.tables
    assert [(row[0].value, row[2].value) for row in worth.rows] == [
        ("security (builtin)", 0),
        ("security (openai:large)", 1),
        ("security (openai:small)", 0),
        ("style", 0),
    ]
    assert [(row[2].value, row[3].value, in_words(row[-1], "cost")) for row in runs.rows] == [
        (1, 0, "0.00"),
        (1, 0, "unknown"),
        (1, 1, "unknown"),
        (3, 0, "0.00"),
    ]
    assert [in_words(one.figure, "cost") for one in summary.headlines[-2:]] == ["unknown", "unknown"]
    filtered = TOPICS["reviewers"].summary(select(desk.viewer, {"reviewer": "security"}))
    assert len(filtered.tables[0].rows) == 3
