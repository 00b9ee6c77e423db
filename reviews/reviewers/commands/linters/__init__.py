"""Keeping a change from excusing itself to a linter, and telling which files the linter read."""
