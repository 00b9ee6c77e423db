"""Delivering events to webhooks and mailboxes."""
