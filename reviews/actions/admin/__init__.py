"""People, tokens, repositories and webhooks."""
