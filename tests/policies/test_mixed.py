from tests.desk import report, routes, seen


def test_tiers_adjudication_and_triage_mix_from_toml_alone(desk):
    reviewers = [{"name": lens, "lens": lens} for lens in ("correctness", "scope")] + [
        {"name": "judge", "role": "adjudicator"}
    ]
    desk.use(["tiered", "unanimous"], *reviewers, triage=True, gate={"enabled": False}, adjudication={"votes": False})
    desk.say("correctness", report(seen()))
    desk.say("scope", report(seen("Not asked for", 30)))
    ruled = [("i1-F1", "valid"), ("i1-F2", "unfounded")]
    desk.say("judge", {"rulings": [{"finding": key, "ruling": kind, "evidence": "app.py:10"} for key, kind in ruled]})
    waiting = desk.review(accept=False)
    assert (waiting.state, waiting.tier, routes(waiting)) == ("triage", "tiny", {"i1-F1": "feature", "i1-F2": "drop"})
    assert desk.triage(waiting, i1_F1="ticket", i1_F2="feature").revision_request == ["i1-F2"]
