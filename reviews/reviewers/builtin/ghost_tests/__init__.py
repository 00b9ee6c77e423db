"""Ghost tests: what holds in every language."""
