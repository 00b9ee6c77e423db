"""Publishing to pull requests, through an outbox."""
