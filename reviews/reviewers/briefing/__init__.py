"""The text that a reviewer works from."""
