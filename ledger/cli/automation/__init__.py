"""The commands that CI jobs, git's hooks and coding agents run."""
