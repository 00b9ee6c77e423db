"""Reviewers that the ledger runs itself: a job goes in, a reply comes out."""
