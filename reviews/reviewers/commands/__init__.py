"""Programs as reviewers, checks and fixers."""
