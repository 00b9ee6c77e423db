"""What the builtin reviewers know of Go."""
