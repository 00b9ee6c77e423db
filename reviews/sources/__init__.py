"""Where changes come from: git and GitHub."""
