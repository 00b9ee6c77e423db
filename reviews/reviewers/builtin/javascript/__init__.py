"""What the builtin reviewers know of JavaScript and TypeScript."""
