"""Gitea's API."""
