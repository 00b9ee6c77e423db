"""Policies as data, and the reviewers that staff them."""
