"""Following pull requests."""
