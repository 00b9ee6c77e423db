"""Bots and people who review on the pull request, as members of the panel."""
