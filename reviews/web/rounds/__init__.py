"""Opening a round, its pages, and the report that a person makes in it."""
