"""What the builtin reviewers know of Java."""
