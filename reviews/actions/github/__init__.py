"""Following pull requests, and publishing to them through an outbox."""
