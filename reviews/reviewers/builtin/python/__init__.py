"""What the builtin reviewers know of Python."""
