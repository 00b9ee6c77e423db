"""The pages and routes of all forges. Their addresses say `github`, and are public under that name."""
