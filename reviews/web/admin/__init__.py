"""The settings: repositories, policies, people, tokens and webhooks."""
