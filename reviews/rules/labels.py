"""The plain words that people read in place of stored names. Records, the API and options keep the stored names."""

# `ticket` and `accepted` mean something else outside these tables, so each kind of name has its own.
ROUTES = {
    "feature": "Must fix",
    "ticket": "Follow-up ticket",
    "inline_fix": "Small fix",
    "defer": "Defer",
    "drop": "Drop",
}
STATUSES = {
    "untriaged": "Not decided",
    "open": "Open",
    "claimed": "Said to be fixed",
    "accepted": "Fixed",
    "routed": "Set aside by the policy",
    "settled": "Set aside by a person",
}
INTEGRITIES = {"complete": "All reported", "degraded": "Reviewers missing", "not_run": "Nobody reported"}
MISQUOTED = "quotes code that is not there"
