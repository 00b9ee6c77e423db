"""Where changes come from: git repositories, diffs and documents."""
