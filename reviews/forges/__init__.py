"""Where pull requests live. What all forges share is here, and each has a folder of its own."""
